"""Makes the database from which Chromium on Linux learns of the operator's own authorities.

    python -I -S authorities.py FOLDER < CERTIFICATES

The input has a certificate on each line, in base64.

Chromium has no flag that adds an authority, only ones that skip verification. This does what
`certutil -A` does, through the NSS library that Chromium itself needs, so nothing more is
installed. NSS can be set up only once in a process, which is why this is a program.
"""

import base64
import sys
from ctypes import CDLL, Structure, byref, c_char_p, c_int, c_uint, c_ulong, c_void_p
from pathlib import Path

_AUTHORITY, _SERVER = b"C,,", b"P,,"  # what each is trusted as, in certutil's letters


class _Item(Structure):
    _fields_ = (("type", c_int), ("data", c_char_p), ("length", c_uint))


def main(folder: str) -> None:
    nss = CDLL("libnss3.so")
    for name in ("PK11_GetInternalKeySlot", "CERT_GetDefaultCertDB", "CERT_NewTempCertificate"):
        getattr(nss, name).restype = c_void_p
    Path(folder).mkdir(parents=True)
    if nss.NSS_InitReadWrite(f"sql:{folder}".encode()):
        sys.exit("NSS could not make its database.")
    slot, database = c_void_p(nss.PK11_GetInternalKeySlot()), c_void_p(nss.CERT_GetDefaultCertDB())
    nss.PK11_InitPin(slot, None, b"")
    for number, text in enumerate(sys.stdin):
        der = base64.b64decode(text)
        item, trust = _Item(0, der, len(der)), (c_uint * 3)()
        if certificate := c_void_p(nss.CERT_NewTempCertificate(database, byref(item), None, 0, 1)):
            is_authority = nss.CERT_IsCACert(certificate, None)
            nss.CERT_DecodeTrustString(trust, _AUTHORITY if is_authority else _SERVER)
            nss.PK11_ImportCert(slot, certificate, c_ulong(0), b"authority %d" % number, 0)
            nss.CERT_ChangeCertTrust(database, certificate, trust)


if __name__ == "__main__":
    main(*sys.argv[1:])
