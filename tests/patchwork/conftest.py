from patchwork.fixtures import farms, model, new_farms  # noqa: F401
