"""Our own runtime, `harness.agent`, as a subprocess like the others."""

from .interface import Launch, Runtime, Session


def launch(session: Session) -> Launch:
    # -P: nothing that the model writes into the workspace can be imported.
    command = ["python", "-P", "-m", "slideproof.harness.agent", "--model", session.model]
    command += ["--provider", session.provider, "--wire", session.wire]
    command += ["--skill", session.skill] if session.skill else []
    command += ["--max-turns", str(session.max_turns)] if session.max_turns else []
    command += ["--tools", ",".join(session.tools)] if session.tools is not None else []
    command += [f"--expect={name}" for name in session.outputs]
    base_url = session.base_url if session.wire == "chat" else f"{session.base_url}/v1"
    return Launch([*command, "--", session.prompt], {"AGENT_BASE_URL": base_url, "AGENT_TOKEN": session.token})


RUNTIME = Runtime("the builtin runtime", launch, wires=("chat", "messages"))
