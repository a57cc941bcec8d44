//! Adds the headers' own words on status codes to a diff. The result is never for committing.

use super::{Change, Diff, End, Kind, Property, Verb};
use crate::doxygen;
use crate::model::{Target, Toolkit};

/// One side's comment on a status code, known only by its fingerprint.
pub struct HeaderComment<'a> {
    pub end: End,
    pub library: &'a str,
    pub target: Target,
    pub code: &'a str,
    pub fingerprint: u32,
}

impl Diff {
    /// Quotes both versions of each reworded comment, and explains the new codes that we have no
    /// sentence for. `recall` is asked for the comments that the toolkits do not carry.
    pub fn quote_comments(
        &mut self,
        [old, new]: [&Toolkit; 2],
        mut recall: impl FnMut(&HeaderComment) -> Option<String>,
    ) {
        for change in self.changes.iter_mut().filter(|it| it.subject.kind == Kind::Enumerator) {
            let mut comment = |end, toolkit: &Toolkit, change: &Change| {
                let facts = if end == End::From { change.old.as_ref()? } else { &change.subject };
                let fingerprint =
                    u32::from_str_radix(&facts.get(Property::Comment)?.to_string(), 16).ok()?;
                let (library, code) = (change.library.as_str(), facts.name.as_str());
                let shared = || Some(old.api(library)?.targets & new.api(library)?.targets);
                let target = change.targets.or_else(shared)?.first()?;
                let carried = toolkit.comment(library, code).map(str::to_owned);
                let text = carried
                    .or_else(|| recall(&HeaderComment { end, library, target, code, fingerprint }));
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
