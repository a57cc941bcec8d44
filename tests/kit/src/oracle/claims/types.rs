//! Writes the claims about typedefs, handles, enums, structs and unions.

use ctk_codegen::model::Os;

use super::{Claims, Fact};
use crate::oracle::dwarf::{Id, Member, Node, Number};
use crate::oracle::spelling::{Named, fields, identifier};
use crate::oracle::view::Sort;

impl Claims<'_> {
    pub(super) fn types(&mut self) {
        let (view, spelling) = (self.view, self.spelling);
        let types = &view.object.types;
        let is_own = |name: &str| matches!(view.names.get(name), Some(Sort::Type | Sort::Opaque));

        // The library that it comes from answers for the rest.
        for (name, sort) in &view.names {
            let Sort::ImportFrom(library) = sort else { continue };
            let original = format!("release::{library}::{name}");
            self.about(name, |claims| claims.is_type(&format!("m::{name}"), &original));
        }

        let aliases = view.text.macros.keys().filter(|name| is_own(name));
        let aliases = aliases.map(|name| (name.as_str(), types.pointee(&format!("type_{name}"))));
        for (name, id) in types.typedefs().map(|(name, id, _)| (name, id)).chain(aliases) {
            if is_own(name) {
                self.about(name, |claims| claims.typedef(name, id));
            }
        }

        let named: Vec<_> = spelling.named.iter().filter(|(_, it)| is_own(&it.rust)).collect();
        let is_defined = |id: Id| !matches!(types[id], Node::Record { size: None, .. });
        let is_ours =
            |id| matches!(&types[id], Node::Record { tag: Some(tag), .. } if view.text.owns(tag));
        let in_c = named.iter().filter(|(id, _)| is_defined(**id));
        let alignments = view.alignments(&Vec::from_iter(in_c.filter_map(|it| it.1.c.as_deref())));
        for (&id, Named { rust, c }) in named {
            let path = spelling.of(id);
            self.about(rust, |claims| {
                match &types[id] {
                    // A system's struct may be bound as opaque, if the library only points to it.
                    Node::Record { size: Some(_), .. }
                        if view.names[rust] == Sort::Opaque && !is_ours(id) =>
                    {
                        return;
                    }
                    Node::Record { size: Some(size), members, .. } => {
                        claims.record(&path, *size, members);
                    }
                    Node::Enum { size, integer, values, .. } => {
                        claims.enumeration(&path, *size, *integer, values);
                    }
                    _ => return claims.holds(Fact::Size, &format!("size_of::<{path}>() == 0")),
                }
                if let Some(alignment) = c.as_deref().map(|c| alignments[c]) {
                    claims.holds(Fact::Alignment, &format!("align_of::<{path}>() == {alignment}"));
                }
            });
        }
    }

    fn typedef(&mut self, name: &str, id: Id) {
        let (spelling, path) = (self.spelling, format!("m::{}", identifier(name)));
        let inner = match spelling.newtypes.get(name) {
            Some((handle, inner)) if *handle == name => Some(spelling.of(*inner)),
            _ => spelling.handles.values().any(|it| *it == name).then(|| "*mut c_void".into()),
        };
        let ty = spelling.of(id);
        if let Some(inner) = inner {
            self.state(Fact::Type, &format!("let _: fn({inner}) -> _ = {path}"));
            self.holds(Fact::Size, &format!("size_of::<{path}>() == size_of::<{inner}>()"));
        } else if ty != path {
            self.is_type(&path, &ty);
        }
    }

    fn enumeration(&mut self, path: &str, size: u64, integer: Id, values: &[(String, i128)]) {
        self.holds(Fact::Size, &format!("size_of::<{path}>() == {size}"));
        // MSVC makes every enum an `int`, so there only the bits can agree.
        let mut cast = format!("as i{} as i128", 8 * size);
        if self.view.located.target.os() == Os::Linux {
            self.state(
                Fact::Type,
                &format!("let _: fn({}) -> _ = {path}", self.spelling.of(integer)),
            );
            cast = "as i128".into();
        }
        let counters = &self.view.annotations[&self.view.located.library].counters;
        for (name, value) in values {
            let owner = if counters.contains_key(name) { "m" } else { path };
            let ours = format!("({owner}::{} as {path}).0", identifier(name));
            self.holds(Fact::Enumerator, &format!("{ours} {cast} == {value}i128 {cast}"));
        }
    }

    fn record(&mut self, path: &str, size: u64, members: &[Member]) {
        self.program += &format!("    let mut zeros = MaybeUninit::<{path}>::zeroed();\n");
        self.program += "    let it = zeros.as_mut_ptr();\n";
        self.holds(Fact::Size, &format!("size_of::<{path}>() == {size}"));
        for (name, member) in fields(members) {
            if let Some(width) = member.width {
                self.bit_field(path, &name, member, width);
                continue;
            }
            let (name, offset) = (identifier(&name), member.bit_offset / 8);
            self.holds(Fact::Offset, &format!("offset_of!({path}, {name}) == {offset}"));
            self.has_type(Fact::FieldType, &format!("(*it).{name}"), &self.spelling.of(member.ty));
        }
    }

    /// The setter must touch exactly C's bits, and the getter must read them with C's sign.
    fn bit_field(&mut self, path: &str, name: &str, member: &Member, width: u64) {
        let (types, ty) = (&self.view.object.types, self.spelling.of(member.ty));
        let (getter, start, mask) = (identifier(name), member.bit_offset, (1u128 << width) - 1);
        let (ones, read) = match types[types.bare(member.ty)] {
            Node::Number { kind: Number::Bool, .. } => ("true".into(), String::new()),
            Node::Number { kind: Number::Signed, .. } => ("!0".into(), " == -1".into()),
            Node::Number { .. } => ("!0".into(), format!(" == {mask}")),
            _ => (format!("{ty}(!0)"), format!(".0 as u128 & {mask} == {mask}")),
        };
        self.state(Fact::FieldType, &format!("let _: fn(&_) -> {ty} = {path}::{getter}"));
        let set = format!("it.write_bytes(0, 1); (*it).set_{name}({ones})");
        let holds = format!("(*it).{getter}(){read} && has_only(&zeros, {start}, {width})");
        self.state(Fact::Offset, &format!("{set}; is({holds})"));
    }
}
