"""The described C types as ctypes knows them."""

import ctypes
import functools
from typing import Any, assert_never

from veluforge.api import model
from veluforge.api.model import Array, Macro, Pointer, Scalar, Signature, Struct, Type

_SCALARS = {
    model.VOID: None,
    model.CHAR: ctypes.c_char,
    model.BYTE: ctypes.c_char,  # so that a pointer to it takes bytes
    model.INT: ctypes.c_int,
    model.STATUS: ctypes.c_int,
    model.UNSIGNED: ctypes.c_uint,
    model.SIZE: ctypes.c_size_t,
    model.INT32: ctypes.c_int32,
    model.UINT32: ctypes.c_uint32,
    model.UINT64: ctypes.c_uint64,
}


@functools.cache
def ctypes_type(kind: Type) -> Any:
    """Equal descriptions give the same class. An array whose length is not described has none."""
    match kind:
        case Scalar():
            return _SCALARS[kind]
        case Pointer(target):
            return _pointer_to(target)
        case Array(element, length):
            return ctypes_type(element) * ((length.value if isinstance(length, Macro) else length) or 0)
        case Signature(result):
            return ctypes.CFUNCTYPE(ctypes_type(result), *argument_types(kind))
        case Struct(name, members):
            fields = [(member, ctypes_type(line.type)) for line in members for member in line.names.split()]
            # Without slots, a misspelt member would become an attribute that C never sees.
            return type(name, (ctypes.Structure,), {"_fields_": fields, "__slots__": ()})
    assert_never(kind)


def argument_types(signature: Signature) -> list[Any]:
    return [
        _pointer_to(kind.element) if isinstance(kind, Array) else ctypes_type(kind)
        for _, kind in signature.parameters
    ]


def _pointer_to(target: Type) -> Any:
    """Field elements, which lie anywhere in arrays of limbs, are passed as plain addresses."""
    if target == model.CHAR:
        return ctypes.c_char_p
    if isinstance(target, Signature):
        return ctypes_type(target)
    if isinstance(target, Pointer):
        return ctypes.POINTER(ctypes.c_char_p if target.target == model.BYTE else ctypes_type(target))
    if target == model.VOID or (isinstance(target, Struct) and target.holds_elements):
        return ctypes.c_void_p
    return ctypes.POINTER(ctypes_type(target))
