/* What PNG and JPEG share: limits, orientation, and grey stored as colour. */
#include "io/image/picture.h"

#include <libexif/exif-data.h>
#include <string.h>

static bool is_png(const source *in) { return SOURCE_STARTS(in, "\x89PNG"); }

bool pith_is_picture(const source *in) { return is_png(in) || SOURCE_STARTS(in, "\xff\xd8\xff"); }

pith_status pith_check_pixels(size_t width, size_t height, pith_error *error)
{
    if (mul_sizes(width, height) > PITH_MAX_PIXELS)
        return PITH_FAIL(error, PITH_BAD_FILE, "%zux%zu pixels are past the limit of %zu", width,
                         height, PITH_MAX_PIXELS);
    return PITH_OK;
}

pith_status pith_picture_allocate(picture *image, pith_error *error)
{
    image->pixels.size = mul_sizes(shape_values(image->shape), type_bytes(image->type));
    return pith_buffer_reserve(&image->pixels, image->pixels.size) ? PITH_OK : OUT_OF_MEMORY(error);
}

int pith_exif_orientation(const void *block, size_t size)
{
    static const char mark[6] = "Exif";
    buffer marked = {0};
    if (size < sizeof mark || memcmp(block, mark, sizeof mark) != 0)
        pith_buffer_add(&marked, mark, sizeof mark);
    pith_buffer_add(&marked, block, size);
    ExifData *data = exif_data_new_from_data(marked.bytes, (unsigned)marked.size);
    ExifEntry *entry =
        data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    int orientation = 1;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2)
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(data));
    exif_data_unref(data);
    pith_buffer_free(&marked);
    return orientation;
}

static pith_status turn_upright(picture *image, int orientation, pith_error *error)
{
    if (orientation < 2 || orientation > 8)
        return PITH_OK;
    bool transposed = orientation >= 5;
    bool mirror_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool mirror_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    pith_shape stored = image->shape;
    buffer from = image->pixels;
    image->pixels = (buffer){0};
    if (transposed)
        image->shape = (pith_shape){stored.height, stored.width, stored.channels};
    pith_status status = pith_picture_allocate(image, error);
    size_t pixel = stored.channels * type_bytes(image->type);
    char *to = image->pixels.bytes;
    for (size_t y = 0; status == PITH_OK && y < image->shape.height; y++) {
        for (size_t x = 0; x < image->shape.width; x++, to += pixel) {
            size_t across = transposed ? y : x, down = transposed ? x : y;
            across = mirror_x ? stored.width - 1 - across : across;
            down = mirror_y ? stored.height - 1 - down : down;
            memcpy(to, (char *)from.bytes + (down * stored.width + across) * pixel, pixel);
        }
    }
    pith_buffer_free(&from);
    return status;
}

static void drop_unused_colour(picture *image)
{
    size_t value = type_bytes(image->type), count = shape_values(image->shape) / 3;
    char *bytes = image->pixels.bytes;
    if (image->shape.channels != 3)
        return;
    for (size_t i = 0; i < count; i++)
        if (memcmp(bytes + 3 * i * value, bytes + (3 * i + 1) * value, 2 * value) != 0)
            return;
    for (size_t i = 0; i < count; i++)
        memmove(bytes + i * value, bytes + 3 * i * value, value);
    image->shape.channels = 1;
}

pith_status pith_decode_picture(source *in, pith_shape goal, picture *image, pith_error *error)
{
    bool png = is_png(in);
    int orientation = 1;
    buffer file = {0};
    pith_status status = pith_source_take(in, SIZE_MAX, &file, error);
    if (status == PITH_OK)
        status = png ? pith_decode_png(&file, image, &orientation, error)
                     : pith_decode_jpeg(&file, goal, image, &orientation, error);
    pith_buffer_free(&file);
    if (status != PITH_OK)
        return status;
    drop_unused_colour(image);
    return turn_upright(image, orientation, error);
}
