// Serves dist/ on the port given as the argument, until interrupted.
import { serveDirectory } from "./server.js";

try {
  const { url } = await serveDirectory("dist", { port: Number(process.argv[2]) });
  console.log(`Toolgate is at ${url} (Ctrl-C stops it)`);
} catch (error) {
  console.error(`${error}\nChoose another port with PORT=8081 scripts/serve`);
  process.exitCode = 1;
}
