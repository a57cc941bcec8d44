//! Publishes the made-up toolkit's wheels in a sandbox, and serves them as pip would.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use zip::write::SimpleFileOptions;

use super::Sandbox;

pub const LINUX: &str = "manylinux2014_x86_64";
pub const ARM: &str = "manylinux_2_28_aarch64";
pub const WINDOWS: &str = "win_amd64";

pub const MODES: &str = "typedef enum { ALPHA_SLOW, ALPHA_FAST } alphaMode;";
pub const BETA: &str = "#include <alpha.h>\nint betaRun(alphaMode mode);\n";

/// Stands in for a Python that runs pip, which takes most of a second to start. It logs each run.
pub(super) const QUICK_PIP: &str = r#"#!/bin/sh
echo "$*" >> "$PIP_FIND_LINKS/../pip.log"
[ "$3" = download ] || exit 0
for word; do
    case $previous in --dest) dest=$word ;; --log) (cd "$PIP_FIND_LINKS" && printf '%s\n' *) > "$word" ;; esac
    previous=$word
    case $word in
        --platform=*) tags="$tags ${word#*=}" ;;
        *==*)
            stem=${word%%==*} found=
            while [ "${stem#*-}" != "$stem" ]; do stem=${stem%%-*}_${stem#*-}; done
            for tag in $tags any; do
                file="$PIP_FIND_LINKS/$stem-${word##*==}-py3-none-$tag.whl"
                [ -f "$file" ] && found=$file
            done
            [ "$found" ] || { echo "ERROR: No matching distribution found for $word" >&2; exit 1; }
            cp "$found" "$dest" ;;
    esac
done
"#;

/// The text of `alpha.h` in a release.
pub fn alpha(release: &str, declarations: &str) -> String {
    let minor = release.split('.').nth(1).unwrap().parse::<u32>().unwrap();
    let version = 2000 + 10 * minor;
    format!("#define ACME_VERSION {version}\n{declarations}\nint alphaStart(alphaMode mode);\n")
}

impl Sandbox {
    /// Publishes a release whose components have its own number as their version.
    pub fn publish(&self, release: &str, declarations: &str) {
        self.publish_toolkit(
            release,
            &[format!("acme-alpha=={release}.*"), format!("acme-beta<3,>={release}")],
        );
        for tag in [LINUX, ARM, WINDOWS] {
            self.publish_alpha(release, tag, &alpha(release, declarations));
        }
        let files = [("acme/beta/include/beta.h", BETA), ("acme/beta/lib/libbeta.so.2", "code")];
        self.publish_wheel("acme-beta", release, LINUX, "", &files);
    }

    pub fn publish_toolkit(&self, release: &str, requirements: &[String]) {
        let marker = "(sys_platform == 'linux' or sys_platform == 'win32') and extra == 'all'";
        let lines = requirements.iter().map(|wheel| format!("Requires-Dist: {wheel}; {marker}\n"));
        self.publish_wheel("acme-toolkit", release, "any", &lines.collect::<String>(), &[]);
    }

    pub fn publish_alpha(&self, version: &str, tag: &str, header: &str) -> PathBuf {
        self.publish_wheel("acme-alpha", version, tag, "", &[("acme/include/alpha.h", header)])
    }

    pub fn wheel_path(&self, name: &str, version: &str, tag: &str) -> PathBuf {
        self.path(&format!("index/{}-{version}-py3-none-{tag}.whl", name.replace('-', "_")))
    }

    pub fn publish_wheel(
        &self,
        name: &str,
        version: &str,
        tag: &str,
        fields: &str,
        files: &[(&str, &str)],
    ) -> PathBuf {
        let files = Vec::from_iter(files.iter().map(|(name, text)| (*name, text.as_bytes())));
        self.publish_bytes(name, version, tag, fields, &files)
    }

    pub fn publish_bytes(
        &self,
        name: &str,
        version: &str,
        tag: &str,
        fields: &str,
        files: &[(&str, &[u8])],
    ) -> PathBuf {
        let info = format!("{}-{version}.dist-info", name.replace('-', "_"));
        let own = [
            (
                format!("{info}/METADATA"),
                format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{fields}"),
            ),
            (format!("{info}/WHEEL"), format!("Wheel-Version: 1.0\nTag: py3-none-{tag}\n")),
        ];
        let path = self.wheel_path(name, version, tag);
        fs::create_dir_all(self.path("index")).unwrap();
        let mut zip = zip::ZipWriter::new(fs::File::create(&path).unwrap());
        for (name, bytes) in
            own.iter().map(|(name, text)| (&**name, text.as_bytes())).chain(files.iter().copied())
        {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap();
        path
    }
}
