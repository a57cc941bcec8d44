//! Writes the claims about each function's signature, symbol and deprecation, in both stream modes.

use super::{Claims, Fact};
use crate::oracle::spelling::identifier;
use crate::oracle::view::Function;

impl Claims<'_> {
    pub(super) fn functions(&mut self) {
        let statuses = self.view.annotations.values().filter_map(|it| it.status.as_ref());
        let statuses: Vec<String> = statuses
            .flat_map(|status| status.wrapper.iter().map(|it| &it.ty).chain([&status.ty]))
            .filter(|name| self.view.is_type(name))
            .filter_map(|name| Some(self.spelling.of(self.spelling.find(name)?)))
            .collect();
        for function in &self.view.functions {
            let ty = self.function_type(function, &statuses);
            self.about(&function.name, |claims| {
                claims.function(function, &ty, "", &function.symbol);
                if let Some(symbol) = &function.per_thread_symbol {
                    claims.function(function, &ty, "per_thread::", symbol);
                }
            });
        }
    }

    /// The crate casts the symbol to its wrapper's type, so that type is the ABI.
    fn function_type(&self, function: &Function, statuses: &[String]) -> String {
        let params = self.spelling.params(&function.params, function.variadic);
        match self.spelling.returns(function.returns) {
            returns if function.variadic => {
                format!("fn() -> Result<unsafe extern \"C\" fn({params}) -> {returns}, Error>")
            }
            returns if statuses.contains(&returns) => format!("unsafe fn({params}) -> {returns}"),
            returns => format!("unsafe fn({params}) -> Result<{returns}, Error>"),
        }
    }

    fn function(&mut self, function: &Function, ty: &str, mode: &str, symbol: &str) {
        let name = identifier(&function.name);
        // The program denies both a deprecated use and an expectation that is not met.
        let expected = if function.deprecated { "#[expect(deprecated)] " } else { "" };
        *self.counts.entry(Fact::Deprecation).or_default() += 1;
        self.state(Fact::Signature, &format!("{expected}let _: {ty} = m::{mode}{name}"));
        let ours = format!("m::symbols::{mode}{name}.symbol().as_bytes()");
        self.holds(Fact::Symbol, &format!("same_bytes({ours}, b{symbol:?})"));
    }
}
