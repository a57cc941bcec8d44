//! Reads a typedef as a handle or as an alias.

use clang::Entity;

use super::names;
use super::reader::HeaderReader;
use super::types::TypeSite;
use crate::clang::skip::{OrSkip, or_skip, skip};
use crate::model::Item;

impl<'tu> HeaderReader<'_, 'tu> {
    pub fn typedef(&mut self, name: &str, typedef: Entity<'tu>) -> OrSkip<Item> {
        let ty = or_skip(typedef.get_typedef_underlying_type())?;
        self.size_limits.check(ty)?;
        if typedef.has_attributes()
            && or_skip(typedef.get_type())?.get_alignof() != ty.get_alignof()
        {
            return skip("a Rust alias cannot change an alignment");
        }
        if let Some(pointee) = names::undefined_pointee(ty)
            && self.names.handle_of(pointee).and_then(|handle| handle.get_name()).as_deref()
                == Some(name)
        {
            return Ok(Item::Handle { tag: or_skip(names::tag(pointee))? });
        }
        Ok(Item::Typedef(self.convert(ty, TypeSite::new(typedef, &format!("{name}_inner")))?))
    }
}
