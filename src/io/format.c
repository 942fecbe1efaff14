#include "io/format.h"

#include "io/array/array.h"
#include "io/image/picture.h"

static const struct {
    const char *magic, *what;
} foreign[] = {
    {"<!doctype", "a web page, not data; did the download fail?"},
    {"<html", "a web page, not data; did the download fail?"},
    {"<head", "a web page, not data; did the download fail?"},
    {"<!--", "a web page, not data; did the download fail?"},
    {"<?xml", "an XML page, not data; did the download fail?"},
    {"version https://", "a Git LFS pointer; fetch the data with 'git lfs pull'"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
    {"PAR1\x15", "a Parquet file; save it as CSV or .npy"},
    {"\x89HDF", "an HDF5 file; save it as CSV or .npy"},
    {"BZh91AY", "packed with bzip2; unpack it first"},
    {"\xfd\x37zXZ", "packed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"},
    {"\x1f\x8b", "gzipped twice; unpack it once"},
    {"%%MatrixMarket",
     "a Matrix Market file, whose lines are entries, not rows; save the matrix as CSV or .npy"},
    {"%PDF", "a PDF document"},
    {"{\"", "JSON; save it as CSV"},
    {"[{", "JSON; save it as CSV"},
    {"[[", "JSON; save it as CSV"},
};

static pith_status recognise_text(source *in, pith_error *error)
{
    PITH_TRY(pith_source_begin_text(in, error));
    if (!source_left(in) && in->ended)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is empty");
    const char *text = source_text(in), *start = text + strspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (strncasecmp(start, foreign[i].magic, strlen(foreign[i].magic)) == 0)
            return PITH_FAIL(error, PITH_BAD_FILE, "it is %s", foreign[i].what);
    size_t first_line = strcspn(text, "\r\n");
    if (first_line < source_left(in) && !text[first_line])
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "it is not CSV (in UTF-8), NumPy, IDX, PNG or JPEG data");
    return PITH_OK;
}

pith_status pith_recognise(source *in, file_format *format, pith_error *error)
{
    *format = SOURCE_STARTS(in, "\0\0") ? FORMAT_IDX
              : pith_is_npy(in)         ? FORMAT_NPY
              : pith_is_zip(in)         ? FORMAT_NPZ
              : pith_is_picture(in)     ? FORMAT_PICTURE
                                        : FORMAT_TEXT;
    return *format == FORMAT_TEXT ? recognise_text(in, error) : PITH_OK;
}
