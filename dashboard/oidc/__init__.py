"""Sign-in through OpenID Connect. Only `client` imports Authlib, and only a sign-in loads it."""
