// Prints the size of the site in dist/.
import { CEDAR_BYTES, firstVisit } from "./size.js";

const { bytes } = firstVisit("dist");
const ratio = (bytes / CEDAR_BYTES).toFixed(2);
console.log(`A first visit is ${Math.round(bytes / 1000)} KB gzipped, ${ratio} of cedar-wasm.`);
