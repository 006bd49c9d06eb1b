/** Defined by the script that wasm-bindgen generates. Resolves once Rust's `main` has returned. */
declare function wasm_bindgen(options: { module_or_path: Response }): Promise<unknown>;

declare namespace wasm_bindgen {
  /** Returns the exports of the module that is already running. */
  function initSync(): WebAssembly.Exports;
}
