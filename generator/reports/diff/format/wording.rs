//! Formats the description of one change, as plain text or as Markdown.

use std::fmt::Display;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::common::progress;
use crate::model::{Signature, Target, TargetSet, Type};
use crate::reports::diff::{Change, Datum, Kind, Property, Verb};
use crate::reports::text::printable;

/// Escapes text for an output format. All text from a header or a user passes through here.
#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Plain,
    Markdown,
    /// Markdown in a table, where `|` ends the cell even inside a code span.
    Cell,
}

impl Markup {
    pub fn in_table(self) -> Self {
        if self == Self::Plain { self } else { Self::Cell }
    }

    pub fn code(self, text: impl Display) -> String {
        let text = printable(&text.to_string());
        if self == Self::Plain {
            return text;
        }
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (fence, gap) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
        let text = if self == Self::Cell { text.replace('|', "\\|") } else { text };
        format!("{fence}{gap}{text}{gap}{fence}")
    }

    pub fn prose(self, text: &str) -> String {
        let text = printable(text);
        if self == Self::Plain {
            return text;
        }
        let mut escaped = String::new();
        for (at, c) in text.char_indices() {
            let in_word = || {
                let ends = [text[..at].chars().next_back(), text[at + 1..].chars().next()];
                ends.iter().all(|end| end.is_some_and(char::is_alphanumeric))
            };
            match c {
                '<' => escaped.push_str("&lt;"),
                '&' => escaped.push_str("&amp;"),
                '_' if in_word() => escaped.push(c),
                '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
        }
        escaped
    }

    /// Formats numbers as plain text, and names and types as code.
    pub fn datum(self, datum: Option<&Datum>) -> String {
        match datum.map(Datum::to_string) {
            None => "none".into(),
            Some(number) if number.parse::<f64>().is_ok() => number,
            Some(text) => self.code(text),
        }
    }

    pub fn arrow(self, change: &Change, property: Property) -> String {
        let (old, new) = (change.before(property), change.after(property));
        let show = |datum: Option<&Datum>, other| {
            self.datum(datum.map(|datum| datum.apart_from(other)).as_ref())
        };
        format!("{} -> {}", show(old, new), show(new, old))
    }

    /// Describes the change on one line. The result is empty if "added" or "removed" says
    /// everything.
    pub fn summary(self, change: &Change) -> String {
        let mut phrases = Vec::new();
        match (&change.old, change.verb) {
            (Some(old), Verb::Renamed) => phrases.push(format!("was {}", self.code(&old.name))),
            (_, Verb::Added | Verb::Removed) => phrases.extend(self.definition(change)),
            _ => {}
        }
        phrases.extend(change.differs.iter().filter_map(|&property| self.phrase(change, property)));
        phrases.extend(change.note.iter().map(|note| self.prose(note)));
        let reason = change.harmless.as_ref().filter(|_| change.subject.kind != Kind::Field);
        let reason = reason.map(|reason| self.prose(reason.trim_end_matches('.')));
        phrases.extend(reason.map(|reason| format!("annotated as harmless: {reason}")));
        let only = change.targets.map(|targets| format!("({} only)", platforms(targets)));
        let accepted = change.is_accepted.then(|| "(accepted)".to_owned());
        let parts = [phrases.join(", ")].into_iter().filter(|text| !text.is_empty());
        parts.chain(only).chain(accepted).collect::<Vec<_>>().join(" ")
    }

    fn definition(self, change: &Change) -> Option<String> {
        let show = |property| change.subject.get(property).map(|datum| self.datum(Some(datum)));
        match change.subject.kind {
            Kind::Constant | Kind::Enumerator => {
                let ty = show(Property::Type).map(|ty| ty + " ").unwrap_or_default();
                Some(format!("{ty}= {}", show(Property::Value)?))
            }
            Kind::Function if change.verb == Verb::Added => show(Property::Signature),
            Kind::Typedef => Some(format!("= {}", show(Property::Type)?)),
            Kind::Record => Some(format!("{} bytes", show(Property::Size)?)),
            Kind::Field => {
                Some(format!("{} at {}", show(Property::Type)?, show(Property::Offset)?))
            }
            _ => None,
        }
    }

    fn phrase(self, change: &Change, property: Property) -> Option<String> {
        let label = match property {
            Property::Form => {
                return Some(format!("was {}", article(&change.before(property)?.to_string())));
            }
            Property::Value => return Some(self.arrow(change, property)),
            Property::Signature => return Some("new signature".into()),
            Property::Type if signatures(change).is_some() => return Some("new signature".into()),
            Property::Comment => {
                let verb = match (change.before(property), change.after(property)) {
                    (None, _) => "added",
                    (_, None) => "removed",
                    _ => "reworded",
                };
                return Some(format!("comment {verb}"));
            }
            Property::Deprecated if change.after(property).is_some() => {
                return Some("deprecated".into());
            }
            Property::Deprecated => return Some("no longer deprecated".into()),
            Property::Within => {
                let moved = |way, datum: &Datum| format!("moved {way} an anonymous {datum}");
                let into = change.after(property).map(|datum| moved("into", datum));
                return into.or(change.before(property).map(|datum| moved("out of", datum)));
            }
            // The per-thread symbol changes along with the main symbol, so it is not mentioned
            // again.
            Property::PerThreadSymbol if change.differs.contains(&Property::Symbol) => return None,
            Property::PerThreadSymbol => "per-thread symbol",
            Property::Enum => "enum",
            Property::Size => "size",
            Property::Align => "alignment",
            Property::Type => "type",
            Property::Tag => "tag",
            Property::Offset => "offset",
            Property::Bits => "bits",
            Property::Symbol => "symbol",
        };
        Some(format!("{label} {}", self.arrow(change, property)))
    }

    /// The lines that are too long for the summary: both versions of a comment, or each changed
    /// parameter.
    pub fn details(self, change: &Change) -> Vec<String> {
        match (&change.comments, signatures(change)) {
            (Some((old, new)), _) => {
                vec![format!("old: {}", self.prose(old)), format!("new: {}", self.prose(new))]
            }
            (None, Some((old, new))) => self.parameters(old, new),
            (None, None) => Vec::new(),
        }
    }

    fn parameters(self, old: &Signature, new: &Signature) -> Vec<String> {
        let parameters_of = |signature: &Signature| -> Vec<String> {
            let params =
                signature.params.iter().map(|param| format!("{}: {}", param.name, param.ty));
            params.chain(signature.variadic.then(|| "...".into())).collect()
        };
        let (before, after) = (parameters_of(old), parameters_of(new));
        let mut lines = Vec::new();
        for step in capture_diff_slices(Algorithm::Myers, &before, &after) {
            let (mut removed, mut added) = (step.old_range(), step.new_range());
            while step.tag() != DiffTag::Equal {
                let (position, text) = match (removed.next(), added.next()) {
                    (Some(a), Some(b)) => {
                        (b, format!("{} -> {}", self.code(&before[a]), self.code(&after[b])))
                    }
                    (Some(a), None) => (a, format!("{} is removed", self.code(&before[a]))),
                    (None, Some(b)) => (b, format!("{} is new", self.code(&after[b]))),
                    (None, None) => break,
                };
                lines.push(format!("parameter {}, {text}", position + 1));
            }
        }
        if old.returns != new.returns {
            lines.push(format!(
                "result {} -> {}",
                self.code(&old.returns),
                self.code(&new.returns)
            ));
        }
        lines
    }
}

/// The old and the new signature of a function or a callback, if they differ.
fn signatures(change: &Change) -> Option<(&Signature, &Signature)> {
    change.differs.iter().find_map(|&property| {
        match (change.before(property)?, change.after(property)?) {
            (Datum::Signature(old), Datum::Signature(new)) => Some((old, new)),
            (Datum::Type(Type::Callback(old)), Datum::Type(Type::Callback(new))) => {
                Some((old, new))
            }
            _ => None,
        }
    })
}

fn article(form: &str) -> String {
    match form {
        "opaque" => form.into(),
        _ if form.starts_with(['e', 'i']) => format!("an {form}"),
        _ => format!("a {form}"),
    }
}

pub fn platforms(targets: TargetSet) -> String {
    match targets {
        TargetSet::LINUX => "linux".into(),
        TargetSet::WINDOWS => "windows".into(),
        _ => progress::list(targets.into_iter().map(Target::short_name)),
    }
}
