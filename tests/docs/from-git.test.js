// Runs the README's two commands that take the repository's address, against a git repository of the working tree.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const outside = mkdtempSync(join(tmpdir(), "fabricscope-"));
after(() => rmSync(outside, { recursive: true }));
const repository = join(outside, "fabricscope.git");
// Other people's crates are already built in the project's own target folder.
const target = resolve(process.env.CARGO_TARGET_DIR ?? "target");
const env = { ...process.env, URL: pathToFileURL(repository).href, CARGO_TARGET_DIR: target, CARGO_INCREMENTAL: "0" };
const run = (command, cwd = outside) => execSync(command, { cwd, env, encoding: "utf8", stdio: "pipe" });

// A repository of its own holds what is not yet committed, and is whole even if this clone is shallow.
run("git init --quiet --bare fabricscope.git");
const git = `git --git-dir "${repository}" --work-tree . -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false`;
run(`${git} add --all && ${git} commit --quiet --no-verify --message "The working tree"`, ".");

// Our own crates have to be built again, so they are built as cheaply as can be. The others keep our profile.
const OWN_CRATES = ["base", "scenario", "fabric", "formats", "analysis", "view", "engine"];
const cheaply = OWN_CRATES.map((name) => `profile.dev.package.sim-${name} = { opt-level = 0, debug = false }`);
writeFileSync(join(outside, "cheaply.toml"), ['profile.dev.debug = "line-tables-only"', ...cheaply].join("\n"));
const CHEAPLY = `--config "${join(outside, "cheaply.toml")}"`;

const readme = readFileSync("README.md", "utf8");
const RING = '[node]\nmodel = "dgx-h100"\n[fabric]\nkind = "ring"\nnodes = 8\n';

test("cargo installs the command from a git address", () => {
  const [install] = readme.match(/^cargo install [^#]+/m);
  run(`${install} --debug --root installed ${CHEAPLY}`);
  writeFileSync(join(outside, "ring.toml"), RING);
  const { fabric, bisection } = JSON.parse(run("installed/bin/fabricscope analyze ring.toml --json"));
  assert.deepEqual([fabric.gpus, fabric.diameter_hops, bisection.cut_cables], [64, 4, 2]);
});

test("a new Rust project depends on the core by git, and runs the example of docs/command-line.md", () => {
  const [add] = readme.match(/^cargo add [^#]+/m);
  const [, example] = readFileSync("docs/command-line.md", "utf8").match(/^```rust\n(.+?)^```$/ms);
  const project = join(outside, "dependent");
  run("cargo new --vcs none dependent");
  // With the same versions of other crates, it need not build them again.
  copyFileSync("Cargo.lock", join(project, "Cargo.lock"));
  run(add, project);
  writeFileSync(join(project, "src/main.rs"), `fn main() -> Result<(), Box<dyn std::error::Error>> {\n${example}Ok(())\n}\n`);
  const cluster = '[node]\nmodel = "dgx-h100"\n[fabric]\nkind = "clos"\nnodes = 8\nswitch_ports = 32\noversubscription = 7\n';
  writeFileSync(join(project, "cluster.toml"), `${cluster}[training]\nmodel = "llama-3-8b"\ntensor_parallel = 1\n`);
  const [, nonBlocking, thin] = run(`cargo run --quiet ${CHEAPLY}`, project).match(/^([\d.]+) s against ([\d.]+) s$/m);
  assert.ok(Number(nonBlocking) < Number(thin), `${nonBlocking} s against ${thin} s`);
});
