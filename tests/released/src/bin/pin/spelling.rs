//! Writes rustdoc's types as Rust, with the names that one library's users see.

use std::collections::HashMap;

use rustdoc_types::{
    Abi, Crate, FunctionHeader, FunctionSignature, GenericArg, GenericArgs, GenericBound, Id,
    ItemEnum, Path, Type,
};

#[derive(Clone, Copy)]
pub struct Speller<'a> {
    pub docs: &'a Crate,
    pub names: &'a HashMap<Id, String>,
    /// What `Self` stands for.
    pub this: &'a str,
}

impl Speller<'_> {
    pub fn ty(self, ty: &Type) -> String {
        match ty {
            Type::ResolvedPath(path) => self.path(path, Vec::new()),
            Type::Primitive(name) => name.clone(),
            Type::Generic(name) if name == "Self" => self.this.into(),
            Type::Tuple(types) if types.len() == 1 => format!("({},)", self.ty(&types[0])),
            Type::Tuple(types) => format!("({})", self.list(types.iter())),
            Type::Slice(element) => format!("[{}]", self.ty(element)),
            Type::Array { type_, len } => format!("[{}; {len}]", self.ty(type_)),
            Type::RawPointer { is_mutable, type_ } => {
                format!("*{} {}", if *is_mutable { "mut" } else { "const" }, self.ty(type_))
            }
            Type::BorrowedRef { lifetime, is_mutable, type_ } => {
                let lifetime = lifetime.as_ref().map_or(String::new(), |it| format!("{it} "));
                format!("&{lifetime}{}{}", if *is_mutable { "mut " } else { "" }, self.ty(type_))
            }
            Type::FunctionPointer(pointer) => self.signature(&pointer.header, &pointer.sig),
            Type::ImplTrait(bounds) => match &bounds[..] {
                [GenericBound::TraitBound { trait_, .. }] => {
                    format!("impl {}", self.path(trait_, Vec::new()))
                }
                _ => panic!("cannot pin {ty:?}"),
            },
            _ => panic!("cannot pin {ty:?}"),
        }
    }

    pub fn signature(self, header: &FunctionHeader, signature: &FunctionSignature) -> String {
        let safety = if header.is_unsafe { "unsafe " } else { "" };
        let abi = match header.abi {
            Abi::Rust => "",
            Abi::C { unwind: false } => "extern \"C\" ",
            _ => panic!("cannot pin {header:?}"),
        };
        let inputs = self.list(signature.inputs.iter().map(|(_, ty)| ty));
        let more = if signature.is_c_variadic { ", ..." } else { "" };
        let output = signature.output.iter().map(|ty| format!(" -> {}", self.ty(ty)));
        format!("{safety}{abi}fn({inputs}{more}){}", output.collect::<String>())
    }

    /// `bindings` are a trait's associated types.
    pub fn path(self, path: &Path, bindings: Vec<String>) -> String {
        let mut arguments = Vec::new();
        if let Some(GenericArgs::AngleBracketed { args, .. }) = path.args.as_deref() {
            arguments.extend(args.iter().map(|argument| match argument {
                GenericArg::Type(ty) => self.ty(ty),
                _ => panic!("cannot pin {path:?}"),
            }));
        }
        arguments.extend(bindings);
        let name = self.name(path.id);
        if arguments.is_empty() { name } else { format!("{name}<{}>", arguments.join(", ")) }
    }

    fn name(self, id: Id) -> String {
        if let Some(name) = self.names.get(&id) {
            return name.clone();
        }
        match self.docs.index.get(&id).filter(|item| item.crate_id == 0) {
            Some(item) => match &item.inner {
                ItemEnum::TypeAlias(alias) => self.ty(&alias.type_),
                _ => panic!("{:?} has no public name", item.name),
            },
            // The checking program imports these, but the crate has an `Error` of its own.
            None => match self.docs.paths[&id].path.last().unwrap().as_str() {
                "Error" => "core::error::Error".into(),
                name => name.into(),
            },
        }
    }

    fn list<'t>(self, types: impl Iterator<Item = &'t Type>) -> String {
        types.map(|ty| self.ty(ty)).collect::<Vec<_>>().join(", ")
    }
}
