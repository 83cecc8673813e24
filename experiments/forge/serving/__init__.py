"""The forge as an OpenEnv environment. `server` and `client` need the "serve" extra."""
