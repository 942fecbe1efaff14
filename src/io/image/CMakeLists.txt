target_sources(pith_io_objects PRIVATE
  jpeg.c mnist.c picture.c picture_folder.c png.c resize.c split_folder.c)
