// A static server on loopback.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };

// `read` gives a file's content by its path below `subPath`, or nothing.
export async function serve(read, subPath = "/", headers = {}) {
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://site").pathname;
    const file = path.replace(/\/$/, "/index.html").slice(subPath.length);
    const body = path.startsWith(subPath) && (await read(file));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(file)] ?? "text/plain", ...headers }).end(body || "");
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  return {
    address: `http://127.0.0.1:${server.address().port}${subPath}`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export const fromFolder = (folder) => (file) => readFile(join(folder, file)).catch(() => null);
