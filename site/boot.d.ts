/** Defined by the script that wasm-bindgen generates. Resolves once Rust's `main` has returned. */
declare function wasm_bindgen(options: { module_or_path: Response }): Promise<unknown>;
