//! Writes small shell scripts, and puts them ahead of the programs on `PATH`.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, iter};

use crate::{output, write};

pub fn script(file: &Path, text: &str) {
    // A child writes it: a file that this process had open could not be run while another test's
    // fork still held it.
    let draft = tempfile::NamedTempFile::new().unwrap();
    write(draft.path(), text);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    output(Command::new("cp").arg(draft.path()).arg(file));
    fs::set_permissions(file, Permissions::from_mode(0o755)).unwrap();
}

/// Fills `folder` with scripts that make the real pip start sooner.
pub fn direct_python(folder: &Path) {
    // The `python3` on the path may be a version manager's script, which is slow to start.
    static PYTHON: LazyLock<String> = LazyLock::new(|| {
        let show = "import shlex, sys; print(shlex.quote(sys.executable), end='')";
        output(Command::new("python3").args(["-c", show]))
    });
    script(&folder.join("python3"), &format!("#!/bin/sh\nexec {} \"$@\"\n", *PYTHON));
    // pip runs these only to describe the machine to an index.
    for name in ["rustc", "lsb_release"] {
        script(&folder.join(name), "#!/bin/sh\nexit 1\n");
    }
}

/// The value of `PATH`, with `folder` first.
pub fn path_with(folder: &Path) -> OsString {
    let inherited = env::var_os("PATH").unwrap_or_default();
    env::join_paths(iter::once(folder.to_owned()).chain(env::split_paths(&inherited))).unwrap()
}
