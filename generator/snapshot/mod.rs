//! The model's text form.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::model::Release;

/// Snapshot texts by release and library, read only when asked for.
#[derive(Default)]
pub struct Store {
    pub texts: BTreeMap<(Release, String), Cow<'static, str>>,
}
