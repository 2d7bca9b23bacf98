// Writes public/preview.png, the picture that chat tools show for a link to the site. They take no SVG, so a browser
// turns the first visit's picture into pixels. `scripts/illustrate` runs it.
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const picture = readFileSync(`${process.env.SITE ?? "dist"}/pictures/loading.svg`).toString("base64");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage({ viewport: { width: 1200, height: 630 } });
await page.setContent(`
  <body style="margin: 0; background: #fbfcfe; color: #5b6779; font: 26px Inter, system-ui, sans-serif; text-align: center">
    <p style="margin: 26px 0 0"><b style="margin-right: 14px; color: #2457d6; font-size: 44px">Fabricscope</b> An explorer of HPC and AI clusters</p>
    <img height="530" src="data:image/svg+xml;base64,${picture}">`);
await page.screenshot({ path: "public/preview.png" });
await browser.close();
