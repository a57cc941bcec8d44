//! Tells which of NVRTC's options are safe to cache.

use std::env;

/// The options that read and write no file, without their dashes. An unknown option may do either.
const SELF_CONTAINED: &str = "\
    arch gpu-architecture define-macro undefine-macro std device-c dc device-w dw rdc \
    relocatable-device-code extensible-whole-program ewp device-debug G generate-line-info lineinfo \
    dopt Ofast-compile Ofc maxrregcount ftz prec-sqrt prec-div fmad use_fast_math \
    extra-device-vectorization builtin-move-forward builtin-initializer-list disable-warnings w \
    restrict device-as-default-execution-space default-device device-int128 device-float128 \
    optimization-info opt-info display-error-number err-no no-display-error-number no-err-no \
    diag-error diag-suppress diag-warn brief-diagnostics brief-diag no-source-include minimal \
    split-compile jump-table-density jtd device-stack-protector no-cache frandom-seed version-ident dQ";

/// What `--ptxas-options` may pass on, likewise.
const SELF_CONTAINED_FOR_PTXAS: &str = "\
    v verbose O0 O1 O2 O3 opt-level dlcm def-load-cache dscm def-store-cache maxrregcount \
    warn-spills warn-on-spills warn-lmem-usage warn-on-local-memory-usage allow-expensive-optimizations";

/// Whether the text of the options says all that they do to the result.
pub(super) fn are_self_contained(options: &[String]) -> bool {
    let is_plain = |option: &String| match split(option) {
        _ if option.starts_with("-D") || option.starts_with("-U") => true,
        // One of our stubs, whose text is in the cache's key.
        ("pre-include", "ctk_implied.h") => true,
        ("Xptxas" | "ptxas-options", passed) => passed
            .split([' ', ','])
            .all(|option| option.is_empty() || is_in(SELF_CONTAINED_FOR_PTXAS, split(option).0)),
        (name, _) => is_in(SELF_CONTAINED, name),
    };
    // NVRTC has a variable for further options.
    options.iter().all(is_plain) && env::var_os("NVRTC_APPEND_FLAGS").is_none()
}

/// An option's name and value.
fn split(option: &str) -> (&str, &str) {
    let option = option.trim_start_matches('-');
    option.split_once(['=', ' ']).unwrap_or((option, ""))
}

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|known| known == name)
}
