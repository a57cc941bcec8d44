//! A record's fields as C code sees them: with the fields of its anonymous members among them.

use rustc_hash::FxHashSet;

use super::{Field, Item, Record, RecordKind, Scope, Type};

pub struct Member<'a> {
    pub field: &'a Field,
    /// The offset in bytes from the start of the outermost record.
    pub offset: u64,
    /// The kinds of the anonymous structs and unions that enclose the field, outermost first.
    pub within: Vec<RecordKind>,
}

/// Whether a field's name says that it is padding or reserved space.
pub fn is_reserved(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let word = name.trim_matches(|c: char| c == '_' || c.is_ascii_digit());
    ["pad", "rsvd", "unused", "oversize"].contains(&word)
        || word.contains("reserved")
        || word.ends_with("padding")
}

impl<'a> Scope<'a> {
    pub fn record(self, name: &str) -> Option<&'a Record> {
        match self.item(name)? {
            Item::Record(record) => Some(record),
            _ => None,
        }
    }

    /// The name and the record of a field of `parent`, if it is an anonymous member.
    fn anonymous(self, parent: &str, field: &'a Field) -> Option<(&'a str, &'a Record)> {
        match &field.ty {
            Type::Named(name) if field.anonymous && *name == format!("{parent}_{}", field.name) => {
                Some((name, self.record(name)?))
            }
            _ => None,
        }
    }

    /// The types of all anonymous members, which C code cannot name.
    pub fn anonymous_records(self) -> FxHashSet<&'a str> {
        let mut names = FxHashSet::default();
        for (parent, item) in self.api.on(self.target) {
            let Item::Record(record) = item else { continue };
            let inner = record.fields.iter().filter_map(|field| self.anonymous(parent, field));
            names.extend(inner.map(|(name, _)| name));
        }
        names
    }

    /// The fields of the record `name`.
    pub fn members(self, name: &'a str) -> Vec<Member<'a>> {
        let (mut members, mut seen) = (Vec::new(), FxHashSet::default());
        let mut records = Vec::from_iter(self.record(name).map(|record| (name, record, 0, vec![])));
        while let Some((name, record, base, within)) = records.pop() {
            for field in &record.fields {
                let offset = field.offset.saturating_add(base);
                match self.anonymous(name, field).filter(|(inner, _)| seen.insert(*inner)) {
                    Some((name, inner)) => {
                        records.push((name, inner, offset, [&within[..], &[inner.kind]].concat()));
                    }
                    None => members.push(Member { field, offset, within: within.clone() }),
                }
            }
        }
        members
    }
}
