//! Adds the headers' comments on status codes to a diff. That text is NVIDIA's, so such a diff must
//! never be committed.

use super::{Change, Diff, End, Kind, Property, Verb};
use crate::doxygen;
use crate::model::{Target, Toolkit};

/// Identifies a header's comment on a status code in one release. A snapshot stores only a hash of
/// the comment, its `fingerprint`.
pub struct HeaderComment<'a> {
    pub end: End,
    pub library: &'a str,
    pub target: Target,
    pub code: &'a str,
    pub fingerprint: u32,
}

impl Diff {
    /// Quotes both versions of each reworded comment, and the comment on each new code that the
    /// annotations do not explain. `look_up` supplies the comments of a toolkit that was read from
    /// snapshots.
    pub fn quote_comments(
        &mut self,
        [old, new]: [&Toolkit; 2],
        mut look_up: impl FnMut(&HeaderComment) -> Option<String>,
    ) {
        for change in
            self.changes.iter_mut().filter(|change| change.subject.kind == Kind::Enumerator)
        {
            let mut comment = |end, toolkit: &Toolkit, change: &Change| {
                let facts = if end == End::From { change.old.as_ref()? } else { &change.subject };
                let fingerprint =
                    u32::from_str_radix(&facts.get(Property::Comment)?.to_string(), 16).ok()?;
                let (library, code) = (change.library.as_str(), facts.name.as_str());
                let shared = || Some(old.api(library)?.targets & new.api(library)?.targets);
                let target = change.targets.or_else(shared)?.first()?;
                let carried = toolkit.comment(library, code).map(str::to_owned);
                let text = carried.or_else(|| {
                    look_up(&HeaderComment { end, library, target, code, fingerprint })
                });
                text.as_deref().map(doxygen::prose)
            };
            if change.differs.contains(&Property::Comment) {
                let before = comment(End::From, old, change);
                change.comments =
                    before.and_then(|text| Some((text, comment(End::To, new, change)?)));
            } else if change.explanation.is_none() && change.verb == Verb::Added {
                change.explanation = comment(End::To, new, change);
            }
        }
    }
}
