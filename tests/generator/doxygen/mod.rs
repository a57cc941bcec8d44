//! Tests the Doxygen converter, on comments written for these tests.

mod hostile;
mod judge;
mod markdown;
mod text;

use ctk_codegen::doxygen;
