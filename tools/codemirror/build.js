// `make codemirror`: writes static/vendor/codemirror from the packages in package-lock.json.

import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";

const OUT = "../../static/vendor/codemirror";

const { metafile } = await build({
  entryPoints: ["entry.ts"],
  outfile: `${OUT}/codemirror.js`,
  banner: { js: "// CodeMirror 6, bundled by `make codemirror`. Versions and licences are in LICENSE.txt." },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
});

// `make lint-js` checks Hearth's scripts against these declarations.
const declarations = await rollup({ input: "entry.ts", plugins: [dts({ respectExternal: true })] });
await declarations.write({ file: `${OUT}/codemirror.d.ts` });

const folders = Object.keys(metafile.inputs).flatMap((it) => it.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const licences = [...new Set(folders)].sort().map(async (folder) => {
  const { name, version } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${(await readFile(`${folder}/LICENSE`, "utf8")).trim()}\n`;
});
await writeFile(`${OUT}/LICENSE.txt`, (await Promise.all(licences)).join(`\n${"-".repeat(80)}\n\n`));
