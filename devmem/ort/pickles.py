"""The pickles of sessions and their options, which are recipes made of plain values.

Stored pickles name the `load_` functions, this module, and the two classes by their modules, so
none may move.
"""

from __future__ import annotations

import os
from typing import Any

from devmem.buffer import Buffer
from devmem.ort.model_file import anchored
from devmem.pickles import check_format

FORMAT = 1


def reduce_options(options: Any) -> tuple[Any, ...]:
    recipe: dict[str, Any] = {
        "values": {k: int(v) if _is_member(v) else v for k, v in options._values.items()},
        "config": options._config,
        "calls": [
            (method, anchored(first) if _is_a_path(method, first) else first, *rest)
            for method, first, *rest in options._calls
        ],
        "initializers": [(name, Buffer._of(it), kind) for name, it, kind in options._initializers],
        "providers": [
            (it.name, it.options, [_identify(device) for device in it.devices])
            for it in options._providers
        ],
    }
    for name in ("optimized_model_filepath", "profile_file_prefix"):
        if options._values.get(name):
            recipe["values"][name] = anchored(options._values[name])
    return load_options, (FORMAT, type(options), recipe), getattr(options, "__dict__", None)


def load_options(version: int, *fields: Any) -> Any:
    check_format(version, FORMAT, "SessionOptions")
    kind, recipe = fields
    options = kind._blank()
    for name, value in recipe["values"].items():
        setattr(options, name, value)
    for key, value in recipe["config"].items():
        options.add_session_config_entry(key, value)
    for method, *arguments in recipe["calls"]:
        getattr(options, method)(*arguments)
    for name, weight, external in recipe["initializers"]:
        options._add_initializers([name], [weight], external)
    for name, settings, devices in recipe["providers"]:
        if devices:
            options.add_provider_for_devices(_find(devices), settings)
        else:
            options.add_provider(name, settings)
    return options


def reduce_session(session: Any) -> tuple[Any, ...]:
    loaded = session._state or session._use()  # a forked child can still read the recipe
    providers = [(it.name, it.options) for it in loaded.wanted]
    arguments = FORMAT, type(session), loaded.path_or_bytes, loaded.options, providers
    return load_session, arguments, vars(session) or None


def load_session(version: int, *fields: Any) -> Any:
    check_format(version, FORMAT, "InferenceSession")
    kind, source, options, providers = fields
    session = kind.__new__(kind)  # a subclass's __init__ may take anything
    session._open(source, options, providers, None)
    return session


def _is_a_path(method: str, argument: str) -> bool:
    """And not a bare name, which is for the system loader to find."""
    return method == "register_custom_ops_library" and os.path.basename(argument) != argument


def _is_member(value: object) -> bool:
    return isinstance(value, int) and type(value) not in (int, bool)


def _identify(device: Any) -> tuple[str, int, int, int]:
    hardware = device.device
    return device.ep_name, int(hardware.type), hardware.vendor_id, hardware.device_id


def _find(wanted: list[tuple[str, int, int, int]]) -> list[Any]:
    from devmem.ort.devices import get_ep_devices
    from devmem.ort.errors import EPFail

    present = {_identify(it): it for it in reversed(get_ep_devices())}
    for identity in wanted:
        if identity not in present:
            raise EPFail(f"{identity[0]} has no such device here: is its library registered?")
    return [present[identity] for identity in wanted]
