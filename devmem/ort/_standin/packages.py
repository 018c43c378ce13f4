"""The stand-in's classes for model packages, which differ only in the session that they give."""

from __future__ import annotations

from devmem import ort
from devmem._core.handle import state_of
from devmem.ort._standin import COMPILED, errors
from devmem.ort._standin.session import InferenceSession, sharing


@errors.official(COMPILED, errors.usual)
class ModelPackageContext(ort.ModelPackageContext):
    """Reads a model package. `devmem.ort.ModelPackageContext` explains each method."""

    __slots__ = ()

    def select_component(
        self, component_name: str, options: ort.ModelPackageOptions
    ) -> ModelPackageComponentContext:
        """The variant of `component_name` that best suits `options`."""
        chosen = super().select_component(component_name, options)
        return ModelPackageComponentContext(state_of(chosen))


@errors.official(COMPILED, errors.usual)
class ModelPackageComponentContext(ort.ModelPackageComponentContext):
    """The variant that `ModelPackageContext.select_component` chose."""

    __slots__ = ()

    def create_session(self, sess_options: ort.SessionOptions | None = None) -> InferenceSession:
        """Loads the variant, with the package's own options or else with `sess_options`."""
        session = sharing(InferenceSession, super().create_session(sess_options))
        vars(session).update(_from_model_package=True, _enable_fallback=False)
        return session
