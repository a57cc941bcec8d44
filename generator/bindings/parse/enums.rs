//! Reads enums, their values, and the comments of status codes.

use clang::{Entity, EntityKind, EvaluationResult};

use super::names;
use super::reader::HeaderReader;
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::clang::types::untyped;
use crate::model::{Enum, Enumerator, Item, Os};

impl<'tu> HeaderReader<'_, 'tu> {
    pub fn enumeration(&mut self, name: &str, entity: Entity<'tu>) -> OrSkip<Item> {
        if !entity.is_definition() {
            return skip("an enum that is never defined");
        }
        let is_status = self.job.annotations.status_type() == Some(name);
        let mut enumerators = Vec::new();
        for (child, enumerator, value) in self.values(entity, Some(name)) {
            let comment = is_status.then(|| self.status_comment(&enumerator, child)).flatten();
            let fingerprint = comment.as_deref().map(fingerprint);
            match comment {
                Some(comment) => drop(self.parsed.comments.insert(enumerator.clone(), comment)),
                None if is_status => {}
                None => self.document(&enumerator, child),
            }
            enumerators.push(Enumerator { name: enumerator, value, fingerprint });
        }
        enumerators.sort_by_key(|enumerator| enumerator.value);
        let ty = or_skip(entity.get_type())?;
        let size = or_skip(ty.get_sizeof().ok())?;
        let typedef = self.names.typedef_of(entity).and_then(|typedef| typedef.get_type());
        let is_integer =
            |ty: clang::Type| (ty.get_sizeof(), ty.get_alignof()) == (Ok(size), Ok(size));
        if size > 8 || ![ty].into_iter().chain(typedef).all(is_integer) {
            return skip("no Rust integer has its size and alignment");
        }
        let size = size as u64;
        Ok(Item::Enum(Enum { tag: names::tag(entity), size, enumerators }))
    }

    /// Defines each value of an unnamed enum as a plain constant.
    pub fn nameless_enum(&mut self, entity: Entity<'tu>) {
        for (child, name, value) in self.values(entity, None) {
            self.document(&name, child);
            self.define(name, Ok(Item::Constant(untyped(value))));
        }
    }

    fn values(
        &mut self,
        entity: Entity<'tu>,
        owner: Option<&str>,
    ) -> Vec<(Entity<'tu>, String, i128)> {
        let underlying = entity.get_enum_underlying_type().map(|ty| ty.get_canonical_type());
        let signed = underlying.is_some_and(|ty| ty.is_signed_integer());
        let mut values: Vec<(Entity, String, i128)> = Vec::new();
        for child in entity.get_children() {
            let (Some(name), Some((as_signed, as_unsigned))) =
                (child.get_name(), child.get_enum_constant_value())
            else {
                continue;
            };
            let mut value = if signed { i128::from(as_signed) } else { i128::from(as_unsigned) };
            // MSVC truncates every enumerator to an `int`. The model keeps the untruncated value.
            if value < 0 && self.job.target.os() == Os::Windows {
                let written =
                    self.initializer(child).or(values.last().map(|(.., previous)| previous + 1));
                value = written.filter(|written| *written == value + (1 << 32)).unwrap_or(value);
            }
            self.enumerators.insert(name.clone(), (value, owner.map(str::to_owned)));
            values.push((child, name, value));
        }
        values
    }

    fn initializer(&self, enumerator: Entity<'tu>) -> Option<i128> {
        let expression = super::constants::written_expression(enumerator)?;
        if expression.get_kind() == EntityKind::DeclRefExpr {
            return Some(self.enumerators.get(&expression.get_name()?)?.0);
        }
        match expression.evaluate()? {
            EvaluationResult::SignedInteger(value) => Some(value.into()),
            EvaluationResult::UnsignedInteger(value) => Some(value.into()),
            _ => None,
        }
    }

    fn status_comment(&mut self, name: &str, enumerator: Entity<'tu>) -> Option<String> {
        match self.job.annotations.status.as_ref()?.text_macro.as_ref() {
            Some(table) => row_text(&self.survey.macros.get(table)?.body, name),
            None => self.sources.comment(enumerator),
        }
    }
}

/// Finds the row `ENTRY(value, name, text)` in a macro's table of status codes, and returns its
/// `text`.
pub fn row_text(table: &str, name: &str) -> Option<String> {
    let after_name = table.match_indices(name).find_map(|(at, _)| {
        let is_whole = table[..at].trim_end().ends_with(',');
        table[at + name.len()..].trim_start().strip_prefix(',').filter(|_| is_whole)
    })?;
    let mut depth = 1;
    let end = after_name.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })?;
    Some(after_name[..end].trim().to_owned())
}

/// The FNV-1a hash of a comment's letters and digits, which does not change when the comment is
/// rewrapped.
pub fn fingerprint(comment: &str) -> u32 {
    let letters = comment.bytes().filter(u8::is_ascii_alphanumeric);
    letters.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
