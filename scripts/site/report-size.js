// Prints the size of the site in dist/.
import { CEDAR_BYTES, firstVisit } from "./size.js";

const { bytes, beforeVerdict } = firstVisit("dist");
const [early, all] = [beforeVerdict, bytes].map((it) => Math.round(it / 1000));
const ratio = (beforeVerdict / CEDAR_BYTES).toFixed(2);
console.log(
  `The first verdict needs ${early} KB gzipped, ${ratio} of cedar-wasm, and the whole page ${all} KB.`,
);
