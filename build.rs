//! Gives the wasm build an 8 MiB stack, the usual size for a main thread on Linux. The default of 1
//! MiB is too small for a schema that is nested up to the depth limit.
//! It also keeps the relocations, from which the page's wasm is split in two.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg-bins=-zstack-size={}", 8 << 20);
        println!("cargo::rustc-link-arg-bin=web=--emit-relocs");
    }
}
