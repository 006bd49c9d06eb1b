#!/bin/sh
# Installs Toolgate's command line from a release: install.sh [RELEASE_URL] [FOLDER]
set -eu

# scripts/release/collect fills this in, in the copy that it attaches to a release.
default_release=""
release=${1:-$default_release}
folder=${2:-$HOME/.local/bin}

die() {
  echo "error: $*" >&2
  exit 1
}

[ -n "$release" ] || die "give the URL of a release's files"
case $(uname -m) in
  x86_64 | amd64) processor=x86_64 ;;
  aarch64 | arm64) processor=aarch64 ;;
  *) die "there is no build for $(uname -m); use cargo install" ;;
esac
case $(uname -s) in
  Linux) name=toolgate-$processor-unknown-linux-gnu suffix="" ;;
  Darwin) name=toolgate-$processor-apple-darwin suffix="" ;;
  MINGW* | MSYS* | CYGWIN*) name=toolgate-x86_64-pc-windows-msvc suffix=.exe ;;
  *) die "there is no build for $(uname -s); use cargo install" ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for file in "$name.tar.gz" SHA256SUMS; do
  curl --fail --silent --show-error --location --output "$scratch/$file" "$release/$file"
done
actual=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$scratch/$name.tar.gz")
grep -qxF "${actual%% *}  $name.tar.gz" "$scratch/SHA256SUMS" ||
  die "$name.tar.gz does not match its checksum, so nothing was installed"

tar -xzf "$scratch/$name.tar.gz" -C "$scratch"
mkdir -p "$folder"
mv -f "$scratch/toolgate$suffix" "$folder/"
echo "Installed $("$folder/toolgate" --version) in $folder."
case :$PATH: in
  *":$folder:"*) ;;
  *) echo "Add that folder to your PATH." ;;
esac
