//! What a user's CUDA source declares, as plain data. The launchers for `ctk-core` and for `cudarc`
//! are both generated from this model.
//!
//! The model is never stored, so unlike a library's model it may contain paths and comments.

mod architecture;
mod choices;
mod types;

use std::ops::Range;
use std::path::PathBuf;

use indexmap::IndexMap;

pub use self::architecture::{Architecture, describe};
pub use self::choices::{Family, Instance};
pub use self::types::{DefinedBy, Definition, NamedConstant};
use crate::model::{Param, Type};

/// One source, with the headers that it includes.
#[derive(Default)]
pub struct Program {
    /// The source, and then each of the user's headers.
    pub files: Vec<SourceFile>,
    /// The names of the toolkit's headers that those files include. It is filled only for NVRTC.
    pub toolkit_headers: Vec<String>,
    /// The options that NVRTC needs for this source.
    pub options: Vec<String>,
    /// The declarations for each range of GPU architectures that compile the source alike, oldest
    /// first.
    pub variants: Vec<Variant>,
    /// Whether nvcc would give a layout, a signature or a constant another value than NVRTC does.
    pub differs_under_nvcc: bool,
    /// The compiler's output for each architecture of `--arch`, or else for the one that was tried.
    pub images: Vec<Image>,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub struct SourceFile {
    /// The absolute path at which the compiler finds the file, which may lead through links.
    pub path: PathBuf,
    /// The names under which the file is included. The main source has its file name.
    pub names: Vec<String>,
    /// The file's bytes, with LF line ends and without a byte order mark.
    pub bytes: Vec<u8>,
    /// Those bytes as UTF-8, with any invalid one replaced.
    pub text: String,
}

pub struct Image {
    pub architecture: Architecture,
    pub cubin: Vec<u8>,
    pub ptx: String,
}

#[derive(Default)]
pub struct Variant {
    /// Architecture numbers, such as `80..90`. The last range ends at `u32::MAX`.
    pub architectures: Range<u32>,
    pub declarations: Vec<Declaration>,
    /// The types, keyed by qualified C++ name, as in [`Type::Named`].
    pub types: IndexMap<String, Definition>,
    pub constants: Vec<NamedConstant>,
    /// The kernel templates of the main source that are never instantiated.
    pub idle_templates: Vec<String>,
    /// The names of all the kernels and kernel templates, without their namespaces.
    pub kernel_names: Vec<String>,
    /// For each `--instantiate`, the error if it names no kernel here.
    pub unresolved_instances: Vec<Option<String>>,
    /// clang's errors in the user's declarations. The CUDA compiler may not share them.
    pub errors: Vec<String>,
}

/// Something with a symbol: a kernel, a variable on the device, or a host function.
#[derive(Clone)]
pub struct Declaration {
    pub kind: Kind,
    /// The preferred name of its Rust method or function.
    pub name: String,
    /// Its qualified C++ name, such as `ns::sum<float, 256>`.
    pub path: String,
    /// How `--instantiate` picks it among overloads: `scale(float *, int)`.
    pub overload: String,
    /// A C++ expression that names it and nothing else. For an overload, this is a `static_cast`.
    pub expression: String,
    /// For an instance of a template, the template's qualified name and the arguments.
    pub template: Option<(String, Vec<String>)>,
    /// Whether `--instantiate` asks for it.
    pub is_requested: bool,
    /// The symbols that clang expects. There can be several, because compilers and operating systems
    /// mangle `size_t` and `int64_t` differently.
    pub symbols: Vec<String>,
    /// The symbol that the CUDA compiler gave it, if that compiled this variant and defined it.
    pub compiled_symbol: Option<String>,
    /// Whether it is `static` or in an unnamed namespace, so that each source has its own.
    pub is_internal: bool,
    /// Its types, or the reason that they cannot be bound.
    pub signature: Result<Signature, String>,
    pub comment: Option<String>,
    /// The file and the line of its first declaration.
    pub place: String,
    /// How often the source declares it, counting a definition.
    pub times_declared: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Kernel,
    Variable,
    HostFunction,
}

#[derive(Clone)]
pub struct Signature {
    pub params: Vec<Param>,
    /// A function's result, or a variable's type.
    pub result: Type,
}

/// A source as nvcc's preprocessor leaves it.
pub struct Preprocessed {
    /// The code, with the line markers of GCC and with every `#define` in its place.
    pub text: String,
    /// The folder from which the markers name the user's files. Other files have absolute paths.
    pub folder: PathBuf,
}

/// A kernel or a variable that nvcc has compiled.
pub struct Registered {
    pub kind: Kind,
    pub symbol: String,
    /// Its name in C++, with any template arguments.
    pub expression: String,
    /// For a kernel, the type of a pointer to it. This may name types that exist only inside nvcc.
    pub pointer_type: String,
}

impl Program {
    pub fn name(&self) -> &str {
        &self.files[0].names[0]
    }
}

impl Variant {
    pub fn covers(&self, architecture: Architecture) -> bool {
        self.architectures.contains(&architecture.number)
    }
}

impl Declaration {
    /// Whether NVRTC must be asked for the symbol.
    pub fn needs_lowering(&self) -> bool {
        self.is_internal || self.template.is_some()
    }

    /// The name for messages and docs, which has the parameters only if the name is overloaded.
    pub fn shown(&self) -> &str {
        if self.expression.starts_with("static_cast") { &self.overload } else { &self.path }
    }

    /// The warning that it gets no launcher, accessor or declaration in Rust.
    pub fn skipped(&self, reason: &str) -> String {
        format!("{}: skipped the {} `{}`: {reason}", self.place, self.kind.noun(), self.shown())
    }
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Self::Kernel => "kernel",
            Self::Variable => "variable",
            Self::HostFunction => "function",
        }
    }
}

impl Signature {
    /// The type of each parameter, and then the result.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.params.iter().map(|param| &param.ty).chain([&self.result])
    }
}
