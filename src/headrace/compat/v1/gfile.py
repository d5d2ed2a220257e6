"""The file functions under their names in `tf.compat.v1.gfile`, with `tf.io.gfile`'s keywords."""

from headrace.io import gfile as _gfile
from headrace.values.names import offer as _offer

Copy = _gfile.copy
DeleteRecursively = _gfile.rmtree
Exists = _gfile.exists
FastGFile = GFile = Open = _gfile.GFile
Glob = _gfile.glob
IsDirectory = _gfile.isdir
ListDirectory = _gfile.listdir
MakeDirs = _gfile.makedirs
MkDir = _gfile.mkdir
Remove = _gfile.remove
Rename = _gfile.rename
Stat = _gfile.stat
Walk = _gfile.walk

_offer(__name__)
