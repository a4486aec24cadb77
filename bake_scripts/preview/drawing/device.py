"""Blender's `gpu` module: starting it with no window, shaders, textures and render targets."""

import ctypes
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import gpu
import numpy as np
from gpu.types import (
    Buffer,
    GPUBatch,
    GPUFrameBuffer,
    GPUIndexBuf,
    GPUShader,
    GPUShaderCreateInfo,
    GPUStageInterfaceInfo,
    GPUTexture,
    GPUUniformBuf,
    GPUVertBuf,
    GPUVertFormat,
)

from ...blender.data.quiet import quiet
from ...core.common.errors import DiraoError
from ...core.common.vectors import Floats, Ints

SHADERS = Path(__file__).resolve().parents[3] / "shaders"

Declarations = Mapping[str, str]
"""Each name's type, as GPUShaderCreateInfo spells it."""
_NONE: Declarations = {}


class _ContextEngine(bpy.types.RenderEngine):
    bl_idname = "DIRAO_GPU"
    bl_label = "Directional AO"
    bl_use_gpu_context = True

    def render(self, depsgraph: bpy.types.Depsgraph) -> None:
        """Blender has made the context by now, and it outlasts the render."""


def start() -> None:
    """Make the `gpu` module usable in a Blender that has no window."""
    if bpy.app.background:
        _open_context()
        # Mesa's software driver blurs textures with it. A Blender with no window saves no preferences.
        if (system := bpy.context.preferences.system).anisotropic_filter != "FILTER_0":
            system.anisotropic_filter = "FILTER_0"


@cache
def _open_context() -> None:
    try:
        if sys.platform == "linux":
            ctypes.CDLL("libEGL.so.1")  # without it, Blender would abort
        with quiet():  # EGL reports each OpenGL version that it tries in vain
            getattr(gpu, "init", _start_by_rendering)()
    except (OSError, RuntimeError, SystemError) as error:
        raise DiraoError(
            f"There is no driver to draw with ({error}). On Debian: apt install libegl1 libgl1-mesa-dri."
        ) from error


def _start_by_rendering() -> None:
    bpy.utils.register_class(_ContextEngine)
    scene = bpy.data.scenes.new("dirao")
    camera = bpy.data.cameras.new("dirao")
    try:
        scene.camera = bpy.data.objects.new("dirao", camera)
        scene.render.engine = _ContextEngine.bl_idname
        scene.render.resolution_x = scene.render.resolution_y = 4
        bpy.ops.render.render(scene=scene.name)
    finally:
        bpy.data.batch_remove([scene.camera, camera, scene])
        bpy.utils.unregister_class(_ContextEngine)


def shader_source(*files: str) -> str:
    """Files under shaders/, joined."""
    return "\n".join((SHADERS / file).read_text("utf-8") for file in files)


def numbered(prefix: str, names: Sequence[str] | Mapping[str, Any]) -> dict[str, int]:
    """Defines such as MODE_BENT_NORMAL, each the name's index."""
    return {f"{prefix}_{name.upper().replace('-', '_')}": index for index, name in enumerate(names)}


def build_shader(
    vertex: str,
    fragment: str,
    *,
    inputs: Declarations,
    outputs: Sequence[str] = ("color",),
    smooth: Declarations = _NONE,
    flat: Declarations = _NONE,
    constants: Declarations = _NONE,
    blocks: Declarations = _NONE,
    samplers: Declarations = _NONE,
    defines: Mapping[str, object] = _NONE,
    writes_depth: bool = False,
) -> GPUShader:
    """A shader for OpenGL, Vulkan or Metal. The types of `blocks` are the structs in viewport/types.glsl."""
    info = GPUShaderCreateInfo()
    info.typedef_source(shader_source("viewport/types.glsl"))
    for name, value in defines.items():
        info.define(name, str(value))
    for slot, (name, kind) in enumerate(inputs.items()):
        info.vertex_in(slot, kind, name)
    for qualifier, varyings in (("smooth", smooth), ("flat", flat)):
        if varyings:
            interface = GPUStageInterfaceInfo(f"dirao_{qualifier}")
            for name, kind in varyings.items():
                getattr(interface, qualifier)(kind, name)
            info.vertex_out(interface)
    for name, kind in constants.items():
        info.push_constant(kind, name)
    for slot, (name, kind) in enumerate(blocks.items()):
        info.uniform_buf(slot, kind, name)
    for slot, (name, kind) in enumerate(samplers.items()):
        info.sampler(slot, kind, name)
    for slot, name in enumerate(outputs):
        info.fragment_out(slot, "VEC4", name)
    if writes_depth and hasattr(info, "depth_write"):
        info.depth_write("ANY")
    info.vertex_source(vertex)
    info.fragment_source(fragment)
    return gpu.shader.create_from_info(info)


def new_batch(attributes: Mapping[str, Floats], triangles: Ints | None = None) -> GPUBatch:
    """Triangles, from attributes that are each (vertices, width)."""
    layout = GPUVertFormat()
    for name, values in attributes.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    vertices = GPUVertBuf(layout, len(values))
    for name, values in attributes.items():
        vertices.attr_fill(name, np.ascontiguousarray(values, np.float32))
    if triangles is None:
        return GPUBatch(type="TRIS", buf=vertices)
    indices = GPUIndexBuf(type="TRIS", seq=np.ascontiguousarray(triangles, np.int32))
    return GPUBatch(type="TRIS", buf=vertices, elem=indices)


def new_block(*parts: Any) -> GPUUniformBuf:
    """A uniform block from vec4s, or arrays of them. A matrix goes in as its transpose."""
    return GPUUniformBuf(np.concatenate([np.ravel(part) for part in parts], dtype=np.float32).tobytes())


def new_texture(pixels: Floats, texture_format: str = "RGBA16F") -> GPUTexture:
    """From (height, width, 4), bottom row first."""
    values = np.ascontiguousarray(pixels, np.float32).ravel()
    size = (pixels.shape[1], pixels.shape[0])
    return GPUTexture(size, format=texture_format, data=Buffer("FLOAT", len(values), values))


@cache
def blank_texture() -> GPUTexture:
    """For a sampler that is not read: every one must be bound."""
    return new_texture(np.ones((1, 1, 4)))


@contextmanager
def drawing(depth_test: str = "LESS_EQUAL", blend: str = "NONE") -> Iterator[None]:
    """Set the GPU's state, and put it back afterwards."""
    state = gpu.state
    before = state.depth_test_get(), state.depth_mask_get(), state.blend_get()
    state.depth_test_set(depth_test)
    state.depth_mask_set(depth_test != "NONE")
    state.blend_set(blend)
    try:
        yield
    finally:
        state.depth_test_set(before[0])
        state.depth_mask_set(before[1])
        state.blend_set(before[2])


class RenderTarget:
    """Textures to draw into."""

    def __init__(self, size: tuple[int, int], formats: Sequence[str], depth: bool = True) -> None:
        self.size = size
        self.colors = [GPUTexture(size, format=name) for name in formats]
        self.depth = GPUTexture(size, format="DEPTH_COMPONENT32F") if depth else None

    @contextmanager
    def bound(self, clear: bool = False) -> Iterator[GPUFrameBuffer]:
        # Made anew each time, because a frame buffer belongs to one window's context.
        frame = GPUFrameBuffer(depth_slot=self.depth, color_slots=self.colors)
        with frame.bind():
            if clear:
                with drawing():
                    frame.clear(color=(0, 0, 0, 0), depth=1.0)
            yield frame

    def clear(self) -> None:
        with self.bound(clear=True):
            pass

    def wait(self) -> None:
        """Until it is drawn: the GPU works on its own until it is asked for something."""
        with self.bound() as frame:
            if self.colors:
                frame.read_color(0, 0, 1, 1, 4, 0, "FLOAT")
            else:
                frame.read_depth(0, 0, 1, 1)

    def read(self) -> Floats:
        """The first texture, (height, width, 4), bottom row first."""
        width, height = self.size
        with self.bound() as frame:
            pixels = frame.read_color(0, 0, width, height, 4, 0, "FLOAT")
        pixels.dimensions = width * height * 4  # before 5.0, a buffer of several dimensions has wrong strides
        return np.array(pixels, np.float32).reshape(height, width, 4)
