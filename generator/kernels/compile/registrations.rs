//! Reads the host code with which nvcc registers each kernel and variable with the CUDA runtime.
//!
//! `nvcc --keep` leaves it in a `.stub.c` file. It pairs each symbol with a C++ expression, so no
//! symbol has to be demangled:
//!
//! ```text
//! __cudaRegisterEntry(__T0, ((void ( *)(float *, float))scale<float> ), _Z5scaleIfEvPT_S0_, (-1));
//! __cudaRegisterVariable(__T0, __shadow_var(_ZN3cfg5scaleE,::cfg::scale), 0, 4UL, 1, 0);
//! ```

use crate::kernels::model::{Kind, Registered};

pub fn read(stub: &str) -> Vec<Registered> {
    let stub = stub.replace("_NV_ANON_NAMESPACE::", "");
    let calls = stub.split("__cudaRegister").skip(1);
    calls.filter_map(|call| kernel(call).or_else(|| variable(call))).collect()
}

fn kernel(call: &str) -> Option<Registered> {
    let (_, arguments) = call.strip_prefix("Entry(")?.split_once(", ")?;
    let (address, rest) = parenthesized(arguments)?;
    let (pointer_type, expression) = parenthesized(address)?;
    Some(Registered {
        kind: Kind::Kernel,
        symbol: rest.split(',').nth(1)?.trim().to_owned(),
        expression: expression.trim().to_owned(),
        pointer_type: pointer_type.to_owned(),
    })
}

fn variable(call: &str) -> Option<Registered> {
    let (_, arguments) = call.split_once("__shadow_var")?;
    let (symbol, expression) = parenthesized(arguments)?.0.split_once(',')?;
    Some(Registered {
        kind: Kind::Variable,
        symbol: symbol.trim().to_owned(),
        expression: expression.trim().trim_start_matches("::").to_owned(),
        pointer_type: String::new(),
    })
}

/// What is inside the parentheses that `text` starts with, and what follows them.
fn parenthesized(text: &str) -> Option<(&str, &str)> {
    let (inside, mut depth) = (text.trim_start().strip_prefix('(')?, 1);
    let end = inside.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}
