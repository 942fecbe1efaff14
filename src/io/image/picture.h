/* Decoding and converting single images. */
#ifndef PITH_IO_PICTURE_H
#define PITH_IO_PICTURE_H

#include "io/dataset/request.h"

enum { MAX_CHANNELS = 4 };

/* A decoded file: grey or RGB, PITH_U8 or PITH_U16. */
typedef struct picture {
    buffer pixels;
    pith_shape shape;
    pith_type type;
    bool transparent; /* it was laid on white */
} picture;

bool pith_is_picture(const source *in);

/* The image as a viewer shows it, grey if it has no colour. It may be decoded smaller than it is,
 * if `goal` is much smaller still. Free its pixels even on failure. */
pith_status pith_decode_picture(source *in, pith_shape goal, picture *image, pith_error *error);

/* These leave it as stored, and give its Exif orientation. */
pith_status pith_decode_png(const buffer *file, picture *image, int *orientation,
                            pith_error *error);
pith_status pith_decode_jpeg(const buffer *file, pith_shape goal, picture *image, int *orientation,
                             pith_error *error);

pith_status pith_check_pixels(size_t width, size_t height, pith_error *error);
/* Makes room for the pixels of image->shape and image->type. */
pith_status pith_picture_allocate(picture *image, pith_error *error);
/* From a block that starts "Exif\0\0", or with its TIFF header; 1 is upright. */
int pith_exif_orientation(const void *block, size_t size);

/* Resizes, and converts between grey and colour and from PITH_U8 to PITH_U16. */
pith_status pith_convert_image(const void *from, pith_shape from_shape, pith_type from_type,
                               void *to, pith_shape to_shape, pith_type to_type, pith_error *error);
/* The same for each row of a dataset. */
pith_status pith_convert_rows(dataset *set, pith_shape shape, pith_type type, pith_error *error);

pith_status pith_read_picture(source *in, const read_request *request, dataset *set,
                              pith_error *error);
pith_status pith_read_picture_folder(const char *path, const read_request *request, dataset *set,
                                     pith_error *error);

/* Whether `folder` has a training split and, for PITH_SPLIT_TEST, a test or validation one too. */
bool pith_folder_has_split(const char *folder, pith_split split);
/* The subfolder to read for `split`, to free(); NULL if `folder` has no training split. */
pith_status pith_find_split_folder(const char *folder, pith_split split, char **path,
                                   name_set *notices, pith_error *error);
/* Whether the subfolder `name` of `folder` holds masks or the like, which are not data. */
bool pith_holds_annotations(const char *folder, const char *name);
bool pith_is_hidden_name(const char *name);

typedef struct mnist_files {
    char *images, *labels; /* paths; NULL for one that the folder lacks */
} mnist_files;

pith_status pith_find_mnist(const char *folder, pith_split split, mnist_files *files,
                            pith_error *error);
void pith_mnist_free(mnist_files *files);

#endif
