// An OpenID Connect provider on loopback, for the browser tests.
// Usage: node oidc-provider.mjs PORT REDIRECT_URI GROUPS_FILE
// Any password signs a user in. The file maps each user to their groups, and is read each time.

import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, redirectUri, groupsFile] = process.argv.slice(2);

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "hearth", client_secret: "a secret", redirect_uris: [redirectUri] }],
  pkce: { required: () => true },
  claims: { profile: ["preferred_username"], groups: ["groups"] },
  findAccount: (_context, name) => ({
    accountId: name,
    claims: () => ({
      sub: name,
      preferred_username: name,
      groups: JSON.parse(readFileSync(groupsFile, "utf8"))[name],
    }),
  }),
});

// Its built-in pages import a web font, which a test must not fetch.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
});

provider.listen(Number(port), "127.0.0.1", () => console.log("listening"));
