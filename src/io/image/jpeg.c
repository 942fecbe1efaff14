/* Decodes a JPEG file: grey, colour or CMYK. */
#include "io/image/picture.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>
#include <string.h>

typedef struct decoder {
    struct jpeg_decompress_struct jpeg; /* first, so that the callbacks' pointer converts back */
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    pith_error *error;
} decoder;

static void on_error(j_common_ptr jpeg)
{
    decoder *d = (decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    pith_describe(d->error, "the JPEG is damaged: %s", message);
    longjmp(d->escape, 1);
}

/* After these warnings libjpeg would make up the rest of the image. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

/* Decoding at a half, a quarter or an eighth is much faster. It stays well above the goal, so that
 * resizing still does the filtering. */
static unsigned reduction(const struct jpeg_decompress_struct *jpeg, pith_shape goal)
{
    size_t side = min_size(jpeg->image_width, jpeg->image_height);
    size_t needed = 4 * max_size(goal.width, goal.height);
    unsigned factor = 1;
    while (needed && factor < 8 && side / factor / 2 >= needed)
        factor *= 2;
    return factor;
}

/* Editors store each ink inverted, as Adobe's do. */
static void inks_to_colour(picture *image)
{
    uint8_t *values = image->pixels.bytes;
    for (size_t i = 0; i < (size_t)image->shape.width * image->shape.height; i++) {
        unsigned black = values[4 * i + 3];
        for (size_t c = 0; c < 3; c++)
            values[3 * i + c] = (uint8_t)((values[4 * i + c] * black + 127) / 255);
    }
    image->shape.channels = 3;
}

static pith_status decode(struct jpeg_decompress_struct *jpeg, pith_shape goal, picture *image,
                          int *orientation, pith_error *error)
{
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    PITH_TRY(pith_check_pixels(jpeg->image_width, jpeg->image_height, error));
    /* Editors add further Exif segments. The first that turns the image counts. */
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker && *orientation == 1;
         marker = marker->next)
        if (marker->data_length > 4 && memcmp(marker->data, "Exif", 4) == 0)
            *orientation = pith_exif_orientation(marker->data, marker->data_length);
    jpeg->scale_denom = reduction(jpeg, goal);
    jpeg_start_decompress(jpeg);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return PITH_FAIL(error, PITH_BAD_FILE, "the JPEG is neither grey nor in colour");
    image->shape =
        (pith_shape){jpeg->output_width, jpeg->output_height, (uint32_t)jpeg->output_components};
    image->type = PITH_U8;
    PITH_TRY(pith_picture_allocate(image, error));
    size_t line_bytes = (size_t)image->shape.width * image->shape.channels;
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW line = (JSAMPROW)image->pixels.bytes + jpeg->output_scanline * line_bytes;
        jpeg_read_scanlines(jpeg, &line, 1);
    }
    if (image->shape.channels == 4)
        inks_to_colour(image);
    return PITH_OK;
}

static pith_status try_decoding(decoder *d, const buffer *file, pith_shape goal, picture *image,
                                int *orientation)
{
    if (setjmp(d->escape))
        return PITH_BAD_FILE;
    jpeg_create_decompress(&d->jpeg);
    jpeg_mem_src(&d->jpeg, file->bytes, file->size);
    return decode(&d->jpeg, goal, image, orientation, d->error);
}

pith_status pith_decode_jpeg(const buffer *file, pith_shape goal, picture *image, int *orientation,
                             pith_error *error)
{
    decoder d = {.error = error};
    d.jpeg.err = jpeg_std_error(&d.errors);
    d.errors.error_exit = on_error;
    d.errors.emit_message = on_message;
    pith_status status = try_decoding(&d, file, goal, image, orientation);
    jpeg_destroy_decompress(&d.jpeg);
    return status;
}
