//! What a user's CUDA source declares, as plain data. The launchers for `ctk-core` and for `cudarc`
//! are both generated from this model.
//!
//! The model is never stored, so unlike a library's model it may contain paths and comments.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};
use indexmap::IndexMap;

use crate::model::{Constant, Item, Os, Param, Scalar, Type};

pub struct Program {
    /// The source, and then each local header that it includes.
    pub files: Vec<SourceFile>,
    /// The included headers that only host code needs.
    pub host_headers: Vec<String>,
    /// The declarations for each range of GPU architectures that compile the source alike, oldest
    /// first.
    pub variants: Vec<Variant>,
    /// A warning for each range of GPU architectures for which the source does not compile.
    pub warnings: Vec<String>,
}

pub struct SourceFile {
    /// The canonical path.
    pub path: PathBuf,
    /// The names under which the file is included. The main source has its file name.
    pub names: Vec<String>,
    /// The file's text, with LF line ends and without a byte order mark.
    pub text: String,
    /// The byte ranges of host code, sorted and without overlaps.
    pub host_code: Vec<Range<usize>>,
}

pub struct Variant {
    /// Architecture numbers, such as `80..90`. The last range ends at `u32::MAX`.
    pub architectures: Range<u32>,
    pub kernels: Vec<Kernel>,
    /// The types, keyed by qualified C++ name, as in [`Type::Named`].
    pub types: IndexMap<String, Definition>,
    pub constants: Vec<NamedConstant>,
    /// The kernel templates that are never instantiated.
    pub templates: Vec<String>,
}

#[derive(Clone)]
pub struct Kernel {
    /// The name of the Rust method that launches the kernel.
    pub name: String,
    /// The C++ expression that names the kernel, such as `ns::sum<float, 256>`.
    pub expression: String,
    /// How `--instantiate` picks this kernel among overloads: `scale(float *, int)`.
    pub overload: String,
    /// The mangled names that the kernel may have. There can be several, because compilers and
    /// operating systems mangle `size_t` and `int64_t` differently.
    pub symbols: Vec<String>,
    /// Whether NVRTC must be asked for the mangled name, as for a template or a `static` kernel.
    pub needs_lowering: bool,
    /// The parameters, or the reason that they cannot be bound.
    pub params: Result<Vec<Param>, String>,
    pub comment: Option<String>,
    /// The file and the line of its declaration.
    pub place: String,
}

#[derive(Clone, PartialEq)]
pub struct Definition {
    /// The preferred name of its Rust type.
    pub name: String,
    /// The struct, union or enum, or the reason that the type cannot be bound.
    pub item: Item,
    pub origin: DefinedBy,
    /// An enum's underlying integer type.
    pub underlying: Option<Scalar>,
    /// The fields that are private or protected in C++.
    pub private: Vec<String>,
    /// Whether a C++ structured binding (`auto [a, b] = value`) can unpack all of the fields.
    pub is_decomposable: bool,
    /// The doc comments, by member name. The comment on the type itself has the key `""`.
    pub comments: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq)]
pub enum DefinedBy {
    User,
    /// An unnamed type in the user's source, which C++ can refer to only through a field.
    Nameless,
    Toolkit,
    /// An existing Rust type with this path, such as `half::f16`.
    Rust(String),
}

#[derive(Clone)]
pub struct NamedConstant {
    pub name: String,
    pub expression: String,
    /// The constant, or the reason that it cannot be bound.
    pub constant: Result<Constant, String>,
    pub comment: Option<String>,
}

/// The compiler's output for a program.
#[derive(Default)]
pub struct Images {
    pub cubins: Vec<(Architecture, Vec<u8>)>,
    /// The PTX for the highest architecture.
    pub ptx: String,
    /// The mangled names that NVRTC reported for each name expression, such as `sum<float>`.
    pub symbols: BTreeMap<String, Vec<String>>,
}

/// A GPU architecture, such as `sm_90` or `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture {
    pub number: u32,
    pub suffix: Option<char>,
}

/// The value of one `--instantiate NAME=EXPRESSION` option.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub name: String,
    pub expression: String,
}

impl Program {
    /// Whether every kernel and type was bound, and no code was removed as host code. If not, the
    /// cause may be a toolkit header that has not been fetched yet.
    pub fn is_complete(&self) -> bool {
        let is_complete = |variant: &Variant| {
            variant.kernels.iter().all(|it| it.params.is_ok())
                && variant
                    .types
                    .values()
                    .all(|it| matches!(it.item, Item::Record(_) | Item::Enum(_)))
        };
        self.warnings.is_empty()
            && self.files.iter().all(|file| file.host_code.is_empty())
            && self.variants.iter().all(is_complete)
    }
}

impl Definition {
    /// The integer that the Rust type wraps: an enum's underlying type, or the private bits of one of
    /// the toolkit's small floats, such as fp8.
    pub fn newtype_of(&self) -> Option<Type> {
        match &self.item {
            Item::Record(record) if self.origin == DefinedBy::Toolkit => match &record.fields[..] {
                [only] if only.name.starts_with("__") => {
                    let Type::Scalar(scalar) = only.ty else { return None };
                    (scalar.size(Os::Linux) == record.align).then(|| only.ty.clone())
                }
                _ => None,
            },
            _ => self.underlying.map(Type::Scalar),
        }
    }
}

impl SourceFile {
    /// The text with its host code replaced by spaces, so that device code keeps its offsets.
    pub fn device_code(&self) -> String {
        blanked(&self.text, self.host_code.iter().cloned())
    }
}

/// Replaces every byte in `ranges` with a space, except for line feeds.
pub fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        let part = bytes.get_mut(range).unwrap_or_default().iter_mut();
        part.filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Describes a range of GPU architectures in words, such as "sm_80 and later".
pub fn describe(run: &Range<u32>) -> String {
    match (run.start, run.end) {
        (0, u32::MAX) => "every architecture".to_owned(),
        (0, end) => format!("architectures before sm_{end}"),
        (start, u32::MAX) => format!("sm_{start} and later"),
        (start, end) if end == start + 1 => format!("sm_{start}"),
        (start, end) => format!("sm_{start} and later before sm_{end}"),
    }
}

impl FromStr for Architecture {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let rest = lower.strip_prefix("sm_").unwrap_or(&lower);
        let suffix = rest.chars().last().filter(|last| matches!(last, 'a' | 'f'));
        let number = rest[..rest.len() - usize::from(suffix.is_some())].parse().ok();
        let number = number.filter(|number| (50..1000).contains(number));
        let wrong = || anyhow!("write an architecture as sm_80, sm_90a or sm_120");
        Ok(Self { number: number.ok_or_else(wrong)?, suffix })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}{}", self.number, String::from_iter(self.suffix))
    }
}

impl FromStr for Instance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, expression) = text.split_once('=').unwrap_or_default();
        let (name, expression) = (name.trim(), expression.trim().trim_start_matches('&'));
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_expression = !expression.is_empty()
            && !expression.contains([';', '{', '}', '#', '"', '\\'])
            && !["//", "/*"].iter().any(|comment| expression.contains(comment));
        anyhow::ensure!(
            is_name && is_expression,
            "write a name, `=` and a kernel, as in 'sum_f32=sum<float, 256>'"
        );
        Ok(Self { name: name.to_owned(), expression: expression.to_owned() })
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.expression)
    }
}
