#include "bench/report/html/download.h"

#include "bench/support/memory.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

void download_write_csv(const char *name, const char *csv, FILE *stream) {
    fprintf(stream, "<a download=%s href='data:text/csv;charset=utf-8,", name);
    for (const char *next = csv; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        fprintf(stream, isalnum(byte) || strchr(",._-:=", byte) ? "%c" : "%%%02x", byte);
    }
    fprintf(stream, "'>%s</a>", name);
}

static void write_base64(const uint8_t *bytes, size_t size, FILE *stream) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) bits = bits << 8 | (at + i < size ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++) putc(at + i <= size ? DIGITS[bits >> (18 - 6 * i) & 63] : '=', stream);
    }
}

void download_write_svg(const char *name, const char *svg, FILE *stream) {
    enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
    z_stream packer = {.next_in = (const Bytef *)svg, .avail_in = (uInt)strlen(svg)};
    /* With these arguments, only memory can be lacking. */
    const int status = deflateInit2(&packer, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                                    MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    packer.avail_out = (uInt)deflateBound(&packer, packer.avail_in);
    uint8_t *packed = packer.next_out = memory_require(status == Z_OK ? malloc(packer.avail_out) : NULL);
    deflate(&packer, Z_FINISH);
    fprintf(stream, "<a class=file download=%s.svg.gz href='data:application/gzip;base64,", name);
    write_base64(packed, packer.total_out, stream);
    fputs("'>Save as compressed SVG</a>", stream);
    deflateEnd(&packer);
    free(packed);
}
