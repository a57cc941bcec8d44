//! The tables that explain each library's status codes.

use serde::Serialize;

#[derive(Clone, PartialEq, Serialize)]
pub struct CodeRow {
    pub value: i64,
    pub name: String,
    pub explanation: Option<String>,
    pub hint: Option<String>,
}

/// One library's status codes over all generated releases.
#[derive(Serialize)]
pub struct StatusPage {
    pub library: String,
    pub title: String,
    pub type_name: String,
    /// Each code, with the range of releases that have it. The range is `None` if all releases do.
    pub rows: Vec<(CodeRow, Option<String>)>,
}
