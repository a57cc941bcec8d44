//! Modules, their kernels and global variables, and launches.

mod arguments;
mod collector;
mod config;
mod function;
mod global;
mod launch;
mod list;
mod module;
mod tensor_map;

pub use arguments::{Arguments, Input, Output, Value};
pub(crate) use collector::Collector;
pub use config::{Dim, LaunchConfig};
pub use function::Kernel;
pub use global::Global;
pub use list::ArgumentList;
pub use module::Module;
pub use tensor_map::{L2Promotion, Swizzle, TensorElement, TensorMap, TensorMapBuilder};
