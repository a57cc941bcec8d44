//! A finished file of launchers. Names and types are Rust already, and docs are Markdown.

use indexmap::IndexSet;
use serde::Serialize;

use crate::kernels::model::Images;

#[derive(Serialize)]
pub struct Launchers {
    pub constants: Vec<Constant>,
    pub types: Vec<Defined>,
    pub kernels: Vec<Launcher>,
    pub has_padding: bool,
    pub has_half: bool,
    pub has_void: bool,
    pub checks: Vec<Checks>,
    pub source: Source,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Launchers {
    /// Puts first the symbols that the compiler gave, which need no asking at run time.
    pub fn take_symbols(&mut self, images: &Images) {
        for kernel in &mut self.kernels {
            let given = kernel.expression.take().and_then(|it| images.symbols.get(&it));
            let all = given.into_iter().flatten().chain(&kernel.symbols).cloned();
            kernel.symbols = IndexSet::<String>::from_iter(all).into_iter().collect();
        }
    }
}

#[derive(Serialize)]
pub struct Constant {
    pub doc: String,
    pub name: String,
    pub ty: String,
    pub value: String,
}

#[derive(Serialize)]
pub struct Defined {
    pub doc: String,
    pub name: String,
    pub shape: Shape,
    pub repr: String,
    pub size: u64,
    pub align: u64,
    /// What a newtype wraps, or a union is stored as.
    pub inner: String,
    /// Its fields, a union's accessors, or an enum's values.
    pub members: Vec<Member>,
    /// Rust derives it for no array of more than 32.
    pub derives_default: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Struct,
    Union,
    Newtype,
}

#[derive(Default, Serialize)]
pub struct Member {
    pub doc: String,
    pub name: String,
    /// A field's type, or an enumerator's value.
    pub text: String,
    /// Of a union's member.
    pub setter: String,
    pub is_padding: bool,
}

#[derive(Serialize)]
pub struct Launcher {
    pub doc: String,
    pub name: String,
    /// One for each `void *`.
    pub generics: Vec<String>,
    pub params: Vec<Parameter>,
    pub symbols: Vec<String>,
    /// What to ask the compiler for the symbol of.
    pub expression: Option<String>,
}

#[derive(Serialize)]
pub struct Parameter {
    pub name: String,
    /// For a pointer, what it points to.
    pub ty: String,
    pub passing: Passing,
    pub size: u64,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    Scalar,
    Bytes,
    Input,
    Output,
}

/// Lines of C++ that compile only while the source is as it was.
#[derive(Serialize)]
pub struct Checks {
    /// The architectures that they hold for, from the first number to before the second. None
    /// stands for all.
    pub runs: Vec<(Option<u32>, Option<u32>)>,
    pub lines: Vec<String>,
}

/// What the compiler is given.
#[derive(Serialize)]
pub struct Source {
    pub name: String,
    /// The source itself, and then its local headers.
    pub files: Vec<File>,
    /// Names and texts: host headers, which are empty, and second names, which lead to the first.
    pub made_up_headers: Vec<(String, String)>,
    pub options: Vec<String>,
    /// Of the files' text, in hexadecimal.
    pub digest: String,
}

#[derive(Serialize)]
pub struct File {
    pub name: String,
    /// From the output's folder.
    pub path: String,
    /// How each stretch of host code starts and ends.
    pub host_code: Vec<(String, String)>,
    #[serde(skip)]
    pub device_code: String,
}
