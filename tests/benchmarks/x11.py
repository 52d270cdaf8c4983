"""Asks the X server what is on the screen. Running xdotool for each look would take a core from what is timed."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_uint, c_ulong, c_void_p

_VIEWABLE, _Z_PIXMAP = 2, 2
_ErrorHandler = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)
_IGNORE = _ErrorHandler(lambda *_: 0)  # A window may go between two questions about it.


class _Attributes(ctypes.Structure):
    _fields_ = (("before", ctypes.c_char * 92), ("map_state", c_int), ("after", ctypes.c_char * 40))


class _Image(ctypes.Structure):
    _fields_ = (("size_and_format", c_int * 4), ("data", c_void_p))


class Screen:
    """For a 64-bit machine, and a server with no window manager."""

    def __init__(self, display):
        self._x = x = ctypes.CDLL("libX11.so.6")
        x.XOpenDisplay.restype, x.XGetImage.restype = c_void_p, POINTER(_Image)
        x.XDefaultRootWindow.restype = x.XInternAtom.restype = c_ulong
        x.XSetErrorHandler(_IGNORE)
        self._display = c_void_p(x.XOpenDisplay(display.encode()))
        self._root = c_ulong(x.XDefaultRootWindow(self._display))
        self._name = c_ulong(x.XInternAtom(self._display, b"_NET_WM_NAME", 0))

    def titles(self):
        """Of the visible windows."""
        unused, windows, count = c_ulong(), POINTER(c_ulong)(), c_uint()
        self._x.XQueryTree(self._display, self._root, byref(unused), byref(unused), byref(windows), byref(count))
        found = [self._title(c_ulong(window)) for window in windows[: count.value] if self._is_visible(window)]
        self._x.XFree(windows)
        return [title for title in found if title]

    def column_shows(self, left, height, color):
        """Whether a pixel in this column has the colour, given as "#rrggbb"."""
        image = self._x.XGetImage(self._display, self._root, left, 0, 1, height, c_ulong(0xFFFFFF), _Z_PIXMAP)
        pixels = (c_uint * height).from_address(image.contents.data)[:]
        self._x.XDestroyImage(image)
        return int(color[1:], 16) in pixels

    def _is_visible(self, window):
        attributes = _Attributes()
        self._x.XGetWindowAttributes(self._display, c_ulong(window), byref(attributes))
        return attributes.map_state == _VIEWABLE

    def _title(self, window):
        unused, text = c_ulong(), c_char_p()
        wanted = (self._name, c_ulong(0), c_ulong(1024), 0, c_ulong(0))
        self._x.XGetWindowProperty(self._display, window, *wanted, *[byref(unused)] * 4, byref(text))
        title = (text.value or b"").decode(errors="replace")
        self._x.XFree(text)
        return title
