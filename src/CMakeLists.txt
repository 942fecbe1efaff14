target_sources(pith_objects PRIVATE base/version.c)
