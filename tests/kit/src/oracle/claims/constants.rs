//! Writes the claims about the value and the type of each constant.

use wildmatch::WildMatch;

use super::{Claims, Fact};
use crate::oracle::dwarf::{Id, Node, Number, Types};
use crate::oracle::spelling::{fields, identifier};
use crate::oracle::text::words;
use crate::oracle::view::Sort;

impl Claims<'_> {
    pub(super) fn constants(&mut self) {
        for (name, sort) in &self.view.names {
            match sort {
                Sort::Constant => self.about(name, |claims| claims.constant(name)),
                Sort::Record(_) => self.about(name, |claims| claims.struct_constant(name)),
                _ => {}
            }
        }
    }

    fn struct_constant(&mut self, name: &str) {
        let (object, variable) = (&self.view.object, format!("value_{name}"));
        let id = object.types.variables[&variable];
        let mut mask = vec![0; size_of(&object.types, id) as usize];
        mark(&object.types, id, 0, &mut mask);
        let (ty, ours) = (self.spelling.of(id), identifier(name));
        self.state(Fact::ConstantType, &format!("let it: {ty} = m::{ours}"));
        let (bytes, mask) = (&object.bytes(&variable)[..mask.len()], &mask);
        self.holds(
            Fact::ConstantValue,
            &format!("has_bits(&it, &{bytes:?}, &{mask:?}) /* {name} */"),
        );
    }

    fn constant(&mut self, name: &str) {
        let (object, ours) = (&self.view.object, format!("m::{}", identifier(name)));
        let variable = format!("value_{name}");
        let (id, bytes) = (object.types.variables[&variable], object.bytes(&variable));
        let (kind, size) = match object.types[object.types.bare(id)] {
            Node::Array(..) => {
                let text = object.text(&variable).as_bytes().escape_ascii();
                self.state(Fact::ConstantType, &format!("let it: &CStr = {ours}"));
                let same = format!("same_bytes(it.to_bytes(), b\"{text}\")");
                return self.holds(Fact::ConstantValue, &same);
            }
            Node::Number { kind, size } => (kind, size),
            Node::Enum { size, .. } => (Number::Unsigned, size),
            _ => (Number::Unsigned, 8),
        };
        let bits = bytes[..size as usize].iter().rfold(0, |bits, byte| bits << 8 | *byte as i128);
        let unused = 128 - 8 * size;
        let value = if kind == Number::Signed { bits << unused >> unused } else { bits };

        let annotated = self.annotated_type(name);
        let ty = annotated.clone().unwrap_or_else(|| self.natural_type(name, id, value));
        self.state(Fact::ConstantType, &format!("let it: {ty} = {ours}"));
        let claim = match (annotated, ty.starts_with("m::")) {
            (Some(_), true) => format!("it.0 as i128 == {value}"),
            (Some(_), false) if kind != Number::Float => format!("it as i128 == {value}"),
            _ => format!("transmute::<_, u{}>(it) == {bits}", 8 * size),
        };
        self.holds(Fact::ConstantValue, &claim);
    }

    /// The longest pattern decides, unless this release lacks its type.
    fn annotated_type(&self, name: &str) -> Option<String> {
        let rules = &self.view.annotations[&self.view.located.library].constant_types;
        let matching = rules.iter().filter(|(pattern, _)| WildMatch::new(pattern).matches(name));
        let ty = &matching.max_by_key(|(pattern, _)| pattern.len())?.1.ty;
        match self.spelling.find(ty) {
            Some(id) => Some(self.spelling.of(id)),
            None => (*ty == ty.to_lowercase()).then(|| ty.clone()),
        }
    }

    /// C's type, with what C forgets: the typedef in a cast, and the enum of an enumerator.
    fn natural_type(&self, name: &str, id: Id, value: i128) -> String {
        let (spelling, types) = (self.spelling, &self.view.object.types);
        let text = self.view.object.text(&format!("text_{name}"));
        let first = words(text).next().unwrap();
        let has_value = |id: &&Id| match &types[**id] {
            Node::Enum { values, .. } => values.iter().any(|(name, _)| name == first),
            _ => false,
        };
        let is_named = !first.starts_with(|c: char| c.is_ascii_digit());
        if is_named && let Some(cast) = spelling.find(first) {
            return spelling.of(cast);
        }
        if is_named
            && words(text).count() == 1
            && let Some(owner) = spelling.named.keys().find(has_value)
        {
            return spelling.of(*owner);
        }
        let is_declared = types.variables.contains_key(first) || matches!(first, "int" | "signed");
        match spelling.of(id).as_str() {
            "i32" if value >= 0 && !is_declared => "u32".into(),
            "u64" if first == "sizeof" => "usize".into(),
            other => other.into(),
        }
    }
}

fn size_of(types: &Types, id: Id) -> u64 {
    match &types[types.bare(id)] {
        Node::Number { size, .. } | Node::Enum { size, .. } => *size,
        Node::Record { size, .. } => size.unwrap(),
        Node::Array(element, lengths) => size_of(types, *element) * lengths.iter().product::<u64>(),
        _ => 8,
    }
}

/// Sets each bit of `mask` that a value of the type, from bit `start` on, has a member in.
fn mark(types: &Types, id: Id, start: u64, mask: &mut [u8]) {
    let set = |mask: &mut [u8], start: u64, width: u64| {
        (start..start + width).for_each(|bit| mask[bit as usize / 8] |= 1 << (bit % 8));
    };
    match &types[types.bare(id)] {
        Node::Record { members, .. } => {
            for (_, member) in fields(members) {
                match member.width {
                    Some(width) => set(mask, start + member.bit_offset, width),
                    None => mark(types, member.ty, start + member.bit_offset, mask),
                }
            }
        }
        Node::Array(element, lengths) => {
            for at in 0..lengths.iter().product() {
                mark(types, *element, start + at * 8 * size_of(types, *element), mask);
            }
        }
        _ => set(mask, start, 8 * size_of(types, id)),
    }
}
