// Runs every command of the walk-throughs, and holds what it prints against the page. There, a line of `...` stands for
// any number of lines. FABRICSCOPE names the program, which is by default the one that `cargo test` has built.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { test } from "node:test";

const FOLDER = "docs/walk-throughs";
const program = resolve(process.env.FABRICSCOPE ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/fabricscope"));
const env = { ...process.env, PATH: dirname(program) + delimiter + process.env.PATH };

/** @param {string} markdown @returns {{ command: string, shown: string[] }[]} */
function commandsOf(markdown) {
  const commands = [];
  for (const [, language, block] of markdown.matchAll(/^```(\w*)\n(.*?)\n```$/gms)) {
    assert.equal(language, "console", "only console blocks are run");
    for (const line of block.split("\n")) {
      if (line.startsWith("$ ")) commands.push({ command: line.slice(2), shown: [] });
      else commands.at(-1).shown.push(line);
    }
  }
  return commands;
}

/** @param {string[]} shown */
function patternOf(shown) {
  const lines = shown.map((line) => (line === "..." ? "(?:.*\n)*" : `${line.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}\n`));
  return new RegExp(`^${lines.join("")}$`);
}

for (const name of readdirSync(FOLDER).filter((file) => file.endsWith(".md"))) {
  test(`the commands of ${name} print what it shows`, (context) => {
    const cwd = mkdtempSync(join(tmpdir(), "fabricscope-"));
    context.after(() => rmSync(cwd, { recursive: true }));
    cpSync(FOLDER, cwd, { recursive: true });
    const commands = commandsOf(readFileSync(join(FOLDER, name), "utf8"));
    assert.ok(commands.length > 0);
    for (const { command, shown } of commands) {
      const printed = execSync(command, { cwd, env, encoding: "utf8", stdio: "pipe" });
      assert.match(printed, patternOf(shown), `$ ${command}\n${printed}\nbut the page shows:\n${shown.join("\n")}`);
    }
  });
}
