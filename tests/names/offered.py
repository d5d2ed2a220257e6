"""Every namespace and name that headrace offers, found by walking `dir`."""

from types import ModuleType

import headrace


def members_by_path():
    found, seen, todo = {}, {headrace}, [("tf", headrace)]
    while todo:
        path, module = todo.pop(0)
        for name in dir(module):
            if not name.startswith("_"):
                member = found[f"{path}.{name}"] = getattr(module, name)
                if (
                    isinstance(member, ModuleType)
                    and member not in seen
                    and member.__name__.startswith("headrace")
                ):
                    seen.add(member)
                    todo.append((f"{path}.{name}", member))
    return found


OFFERED = members_by_path()
