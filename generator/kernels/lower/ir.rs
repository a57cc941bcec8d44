//! The data that the launcher templates print. Names and types are already in Rust syntax, and docs
//! are Markdown.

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
    /// Puts the symbols that the compiler reported first in each kernel's list of symbols to try.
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
    /// The type that a newtype wraps, or that a union is stored as.
    pub inner: String,
    /// A struct's fields, a union's accessors, or an enum's values.
    pub members: Vec<Member>,
    /// False if the type has an array of more than 32 elements, since Rust cannot derive `Default`
    /// for such an array.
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
    /// The name of the setter, for a union's member.
    pub setter: String,
    pub is_padding: bool,
}

#[derive(Serialize)]
pub struct Launcher {
    pub doc: String,
    pub name: String,
    /// The method's type parameters, one for each `void *`.
    pub generics: Vec<String>,
    pub params: Vec<Parameter>,
    pub symbols: Vec<String>,
    /// The name expression for NVRTC, if only the compiler knows the kernel's symbol.
    pub expression: Option<String>,
}

#[derive(Serialize)]
pub struct Parameter {
    pub name: String,
    /// The Rust type of the parameter or, for a pointer, of the pointee.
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

/// Static assertions that fail if the source's declarations change.
#[derive(Serialize)]
pub struct Checks {
    /// The half-open ranges of architectures that the lines apply to. An empty list means all.
    pub runs: Vec<(Option<u32>, Option<u32>)>,
    pub lines: Vec<String>,
}

/// The files and options that NVRTC is given.
#[derive(Serialize)]
pub struct Source {
    pub name: String,
    /// The source itself, and then its local headers.
    pub files: Vec<File>,
    /// The name and text of each synthetic header: an empty one for each host-only header, and a
    /// forwarding `#include` for each further name under which a file is included.
    pub made_up_headers: Vec<(String, String)>,
    pub options: Vec<String>,
    /// A digest of the files' text, in hexadecimal.
    pub digest: String,
}

#[derive(Serialize)]
pub struct File {
    pub name: String,
    /// The file's path, relative to the folder of the launcher file.
    pub path: String,
    /// The text that starts and the text that ends each range of host code.
    pub host_code: Vec<(String, String)>,
    #[serde(skip)]
    pub device_code: String,
}
