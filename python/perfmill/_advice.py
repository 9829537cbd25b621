"""The library's advice names the command's flags; this names the arguments that stand for them."""

import re

_ARGUMENTS = {
    "--time": "time",
    "--pid": "pids",
    "--tid": "tids",
    "--comm": "comms",
    "--cpu": "cpus",
    "--event": "events",
    "--markers": "max_markers",
    "--all": "all_tracepoints",
    "--source-dir": "source_directories",
    "--source-map": "source_map",
}


def in_warning(text: str) -> str:
    """Its further lines list the recording's own names, which stay as they are."""

    def argument(flag: re.Match[str]) -> str:
        return f"`{_ARGUMENTS[flag[0]]}`" if flag[0] in _ARGUMENTS else flag[0]

    message, separator, details = text.partition("\n")
    return re.sub(r"(?<!\S)--[a-z-]+", argument, message) + separator + details


def in_report(text: str, for_all_rows: str) -> str:
    return text.replace(". --limit 0 shows all.\n", f". {for_all_rows} shows all.\n").replace(
        ". -g 0 shows all.\n", ". threshold=0 shows all.\n"
    )
