# The skill forge as an OpenEnv environment. Start it with `slideproof forge serve`, or from the Dockerfile.
spec_version: 1
name: slideproof_forge
version: 0.1.0
type: space
runtime: fastapi
app: slideproof.experiments.forge.serving.app:app
port: 8000
validation:
  reward:
    range: [-0.3, 0.3]
    oracle_tolerance: 0.0
    floor_margin: 0.1
  resources:
    cpu: 2.0
    memory_mb: 2048
    disk_mb: 1024
    episode_timeout_s: 900.0
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [slides, skills]
