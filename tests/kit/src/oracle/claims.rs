//! Writes what C says about a library as a Rust program that compiles only if the crate agrees.

mod constants;
mod functions;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use ctk_codegen::model::MinorRelease;

use super::spelling::Spelling;
use super::view::View;

/// What a claim is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    Size,
    Alignment,
    Offset,
    FieldType,
    /// What a typedef names, or what a handle or an enum wraps.
    Type,
    Enumerator,
    ConstantType,
    ConstantValue,
    /// A function's parameter types and return type, together.
    Signature,
    Symbol,
    Deprecation,
}

pub struct Claims<'a> {
    view: &'a View<'a>,
    spelling: &'a Spelling<'a>,
    /// One claim a line, in which `m` is the library's module.
    pub program: String,
    pub counts: BTreeMap<Fact, usize>,
    /// The module's items that a claim is about.
    pub covered: BTreeSet<String>,
}

impl<'a> Claims<'a> {
    pub fn new(view: &'a View, spelling: &'a Spelling, line: MinorRelease) -> Self {
        let (release, library) = (line.module(), &view.located.library);
        let uses = format!("use ctk_bindings::{release}::{{self as release, {library} as m}};\n");
        let program = include_str!("prelude.rs").to_owned() + &uses;
        let (counts, covered) = Default::default();
        let mut claims = Self { view, spelling, program, counts, covered };
        claims.types();
        claims.constants();
        claims.functions();
        claims
    }

    /// Makes the claims about one item. A static, unlike a constant, may read the crate's statics.
    fn about(&mut self, name: &str, claims: impl FnOnce(&mut Self)) {
        self.covered.insert(name.to_owned());
        writeln!(self.program, "static CLAIM_{}: () = unsafe {{", self.program.len()).unwrap();
        claims(self);
        self.program += "};\n";
    }

    fn state(&mut self, fact: Fact, statement: &str) {
        *self.counts.entry(fact).or_default() += 1;
        writeln!(self.program, "    {statement};").unwrap();
    }

    fn holds(&mut self, fact: Fact, condition: &str) {
        self.state(fact, &format!("is({condition})"));
    }

    fn has_type(&mut self, fact: Fact, value: &str, ty: &str) {
        self.state(fact, &format!("let _: *const {ty} = &raw const {value}"));
    }

    fn is_type(&mut self, name: &str, ty: &str) {
        self.state(Fact::Type, &format!("let _: PhantomData<*mut {ty}> = of::<{name}>()"));
    }
}
