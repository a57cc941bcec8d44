//! The data that the launcher templates print. Names and types are already in Rust syntax, and docs
//! are Markdown.

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Launchers {
    pub sources: Vec<Source>,
    pub constants: Vec<Constant>,
    pub types: Vec<Defined>,
    pub kernels: Vec<Launcher>,
    pub generics: Vec<Generic>,
    /// The trait that joins those of the generic methods, if there are any.
    pub element: Option<ElementTrait>,
    pub variables: Vec<Variable>,
    /// The name of the type that an accessor gives, where the file must define it.
    pub global: String,
    /// With `--host-functions`, these replace the kernels.
    pub functions: Vec<HostFunction>,
    pub has_padding: bool,
    pub has_half: bool,
    pub has_void: bool,
    pub compiles_at_load: bool,
    /// Whether the file has `from_module`. It has not if nvcc would give the sources other layouts.
    pub takes_modules: bool,
    /// Whether a file for several sources also takes one CUDA module into which they are all linked.
    pub takes_linked_module: bool,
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
    /// Whether a buffer may hold it. It may not if it has a raw pointer.
    pub is_plain_data: bool,
}

#[derive(Serialize)]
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
    pub lookup: Lookup,
}

/// How a kernel or a variable is found.
#[derive(Serialize)]
pub struct Lookup {
    /// The index of its source, and so of its module.
    pub source: usize,
    /// The name expression and the symbols to try, in order.
    pub names: Vec<String>,
    /// The name expression to give NVRTC at `load`, if only NVRTC knows the symbol.
    #[serde(skip)]
    pub expression: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Parameter {
    pub name: String,
    /// The Rust type of the parameter or, for a pointer, of the pointee.
    pub ty: String,
    pub passing: Passing,
    pub size: u64,
    /// What `ty` has inside all its arrays and pointers, if a generic method may vary that.
    #[serde(skip)]
    pub element: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Passing {
    Scalar,
    Bytes,
    Input,
    Output,
}

/// One method for several kernels that differ only in an element type.
#[derive(Serialize)]
pub struct Generic {
    pub doc: String,
    pub name: String,
    /// The trait of the element types, and the name of the method's type parameter.
    pub bound: String,
    pub parameter: String,
    /// All the method's type parameters, in Rust syntax.
    pub generics: Vec<String>,
    pub params: Vec<Parameter>,
    /// Each element type, with the launcher of its kernel.
    pub instances: Vec<(String, String)>,
}

#[derive(Serialize)]
pub struct ElementTrait {
    pub name: String,
    pub bounds: Vec<String>,
    pub types: Vec<String>,
}

#[derive(Serialize)]
pub struct Variable {
    pub doc: String,
    pub name: String,
    /// Its type and 1 or, for an array, its elements' type and their number.
    pub element: String,
    pub len: u64,
    pub lookup: Lookup,
}

#[derive(Serialize)]
pub struct HostFunction {
    pub doc: String,
    pub name: String,
    pub symbol: String,
    /// Each parameter's name and type.
    pub params: Vec<(String, String)>,
    pub result: Option<String>,
}

/// One source: what NVRTC is given at `load`, or what was compiled from it.
#[derive(Serialize)]
pub struct Source {
    /// The source itself, and then its local headers.
    pub files: Vec<File>,
    /// A forwarding `#include` for each further name under which a file is included.
    pub header_aliases: Vec<(String, String)>,
    pub toolkit_headers: Vec<String>,
    pub options: Vec<String>,
    pub expressions: Vec<String>,
    pub checks: String,
    /// The images to embed, best first.
    pub images: Vec<EmbeddedImage>,
}

#[derive(Serialize)]
pub struct File {
    pub name: String,
    /// The file's path, relative to the folder of the launcher file.
    pub path: String,
    /// What `ctk_core::launchers::fingerprint` gives for its text, in hexadecimal.
    pub fingerprint: String,
}

#[derive(Serialize)]
pub struct EmbeddedImage {
    /// The name of its constant, such as `SM_90`.
    pub name: String,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}
